#include "harness/measure/trial.hpp"

#include "support/text.hpp"

namespace cc {

Settings with_axes(Settings settings, const Labels& axes) {
  for (const Axis& axis : all_axes()) {
    if (axes.contains(axis.name))
      axis.set(settings,
               static_cast<std::size_t>(std::ranges::find(axis.values, axes.at(axis.name)) -
                                        axis.values.begin()));
  }
  return settings;
}

std::vector<Case> cases_for(const PhysicalDevice& device,
                            const std::vector<const Backend*>& backends,
                            const AxisChoices& choices) {
  std::vector<Labels> combinations(1);
  for (const auto& [axis, values] : choices) {
    std::vector<Labels> finer;
    for (const Labels& axes : combinations) {
      for (const std::string& value : values) finer.emplace_back(axes)[axis] = value;
    }
    combinations = finer;
  }
  std::vector<Case> cases;
  for (const Backend* backend : backends) {
    if (device.info_for(backend->name) == nullptr) continue;
    for (Labels axes : combinations) {
      std::erase_if(axes, [&, settings = with_axes({}, axes)](const auto& axis) {
        return !backend->heeds(axis.first, settings);
      });
      add_once(cases, {.backend = backend, .axes = axes});
    }
  }
  return cases;
}

Row blank_row(const Trial& trial, const Case& which) {
  Row row{.workload = trial.workload->name,
          .workload_hash = trial.workload->hash,
          .api = which.backend->name,
          .device = trial.device->id,
          .params = trial.point.requested,
          .axes = which.axes,
          .requested = which.axes,
          .checked_against = "nothing"};
  row.name = row.workload + "/" + row.api + "/" + row.device;
  for (const auto& [name, value] : trial.point.requested)
    row.name += "/" + name + ":" + (row.requested[name] = format_number(value));
  for (const auto& [name, value] : which.axes)
    row.name.append("/").append(name).append(":").append(value);
  if (trial.point.quick) row.requested["quick"] = "true";
  return row;
}

DeviceScale scale_for(const Workload& workload, const PhysicalDevice& device) {
  DeviceScale scale;
  scale.units = device.figure("units").value_or(scale.units);
  // CPU drivers reach a small part of the peak.
  if (const auto peak = device.figure(workload.cost.precision))
    scale.gflops = *peak / (device.is_cpu ? 16 : 1);
  std::uint64_t memory = 0;
  std::uint64_t largest = std::uint64_t{1} << (device.is_cpu ? 26U : 30U);
  for (const DeviceInfo& info : device.apis) {
    memory = std::max(memory, info.memory_bytes);
    if (info.max_buffer_bytes != 0) largest = std::min(largest, info.max_buffer_bytes);
  }
  // Three APIs hold up to three such buffers each.
  if (memory != 0)
    scale.stream_bytes = static_cast<double>(std::bit_floor(std::min(largest, memory / 16)));
  return scale;
}

}  // namespace cc
