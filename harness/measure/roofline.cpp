#include "harness/measure/roofline.hpp"

#include <fmt/core.h>

#include "support/text.hpp"

namespace cc {
namespace {

/// In FLOPs a byte: no device's ridge lies outside these.
constexpr double lowest_ridge = 0.5;
constexpr double highest_ridge = 200;

std::optional<Roof> binding_roof(const Work& work, std::optional<double> gflops,
                                 std::optional<double> gbps) {
  if (!work.flops) return work.bytes ? std::optional(Roof::memory) : std::nullopt;
  if (!work.bytes) return Roof::compute;
  const double intensity = *work.flops / *work.bytes;
  if (gflops && gbps) return intensity > *gflops / *gbps ? Roof::compute : Roof::memory;
  if (intensity > highest_ridge) return Roof::compute;
  return intensity < lowest_ridge ? std::optional(Roof::memory) : std::nullopt;
}

MemoryLevel memory_of(const Work& work, const Cost& cost, const PhysicalDevice& device) {
  if (cost.memory != MemoryKind::device)
    return cost.memory == MemoryKind::shared ? MemoryLevel::shared : MemoryLevel::host;
  return work.working_set <= device.figure("cache").value_or(assumed_cache_mib) * 0x1p20
             ? MemoryLevel::cache
             : MemoryLevel::device;
}

void set_rates(Row& row, const Work& work, const Cost& cost, const PhysicalDevice& device,
               std::optional<double> gflops) {
  row.flops = work.flops;
  row.bytes = work.bytes;
  row.steps = work.steps;
  row.items = work.items;
  if (work.items) row.items_per_second = 1e9 * *work.items / row.time();
  row.working_set = work.working_set;
  if (work.steps) row.step = cost.step;
  std::optional<double> gbps;
  if (cost.memory != MemoryKind::host)
    gbps = device.figure(cost.memory == MemoryKind::shared ? "shared" : "memory");

  if (work.flops) {
    row.precision = cost.precision;
    row.gflops = *work.flops / row.time();
    row.peak_gflops = gflops;
  }
  if (work.bytes) {
    row.memory = memory_of(work, cost, device);
    row.gbps = *work.bytes / row.time();
    if (row.memory != MemoryLevel::cache) row.peak_gbps = gbps;
  }
  row.bound = binding_roof(work, gflops, gbps);
  for (const auto& [roof, rate, peak] : {std::tuple{Roof::compute, row.gflops, row.peak_gflops},
                                         {Roof::memory, row.gbps, row.peak_gbps}}) {
    if (!rate || !peak) continue;
    const double percent = 100 * *rate / *peak;
    if (row.bound == roof) row.percent_of_peak = percent;
    if (percent > 100)
      row.warnings.push_back(
          fmt::format("The rate is {:.1f}% of the {} peak: the clock is above the one assumed, a "
                      "cache is helping, or the cost counts work that is not done.",
                      percent, name_of(roof)));
  }
}

}  // namespace

void compare_with_peak(Row& row, const Work& work, const Cost& cost, const PhysicalDevice& device) {
  std::optional<double> gflops = device.figure(name_of(cost.precision));
  if (gflops && work.units) *gflops *= std::min(1.0, *work.units / device.peak.at("units").value);
  if (cost.is_declared()) row.cost = CostSource::declared;
  set_rates(row, work, cost, device, gflops);
}

void compare_with_peak(Row& row, const CountedWork& counted, const PhysicalDevice& device) {
  row.cost = CostSource::counted;
  row.flops_by_precision = counted.flops;
  if (counted.error >= 0.005) row.count_error = counted.error;
  if (!counted.caveat.empty()) row.warnings.push_back(counted.caveat);
  Work work{.working_set = counted.working_set};
  if (counted.bytes > 0) work.bytes = counted.bytes;
  Cost cost;
  std::optional<double> gflops;
  if (!counted.flops.empty()) {
    // Each precision may have a unit of its own, so no time is shorter than the slowest one's.
    const auto& [slowest,
                 flops] = *std::ranges::max_element(counted.flops, {}, [&](const auto& each) {
      return each.second / device.figure(each.first).value_or(device.figure("fp32").value_or(1));
    });
    work.flops = counted.all_flops();
    cost.precision = value_named<Precision>(slowest).value_or(Precision::fp32);
    if (const auto peak = device.figure(slowest)) gflops = *peak * counted.all_flops() / flops;
  }
  set_rates(row, work, cost, device, gflops);
}

void check_declared_cost(Row& row, const Cost& cost, const CountedWork& counted) {
  const double limit = 1.5 * (1 + counted.error);
  const auto check = [&](const char* key, std::optional<double> declared, double count) {
    if (declared && (*declared > limit * count || count > limit * *declared))
      row.warnings.push_back(
          fmt::format("[cost] declares {} {}, but the interpreter counts {}. The rates use the "
                      "declared figure; "
                      "remove [cost] to use the count.",
                      with_commas(*declared), key, with_commas(count)));
  };
  if (counts_floats(cost.precision)) check("flops", row.flops, counted.all_flops());
  if (cost.memory == MemoryKind::device) check("bytes", row.bytes, counted.bytes);
  if (!row.flops && counted.all_flops() > 0) row.counted_flops = counted.all_flops();
  if (!row.bytes && counted.bytes > 0) row.counted_bytes = counted.bytes;
}

}  // namespace cc
