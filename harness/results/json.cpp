#include "harness/results/json.hpp"

#include <algorithm>
#include <cmath>

#include "support/error.hpp"

namespace cc {
namespace {

/// Leaves out what is unknown.
struct Writer {
  Json* json;

  void operator()(const char* key, const std::optional<double>& value) const {
    if (value && std::isfinite(*value)) (*json)[key] = *value;
  }
  template <typename Value>
  void operator()(const char* key, const Value& value) const {
    if (value != Value{}) (*json)[key] = value;
  }
};

struct Reader {
  const Json* json;

  void operator()(const char* key, std::optional<double>& value) const {
    if (json->contains(key)) value = json->at(key).get<double>();
  }
  template <typename Value>
  void operator()(const char* key, Value& value) const {
    if (!json->contains(key)) return;
    if constexpr (std::is_unsigned_v<Value> && !std::is_same_v<Value, bool>) {
      const double count = json->at(key);
      if (count < 0 || count != std::floor(count) ||
          count >= std::ldexp(1, std::numeric_limits<Value>::digits))
        throw Error("'{}' is not a count", key);
    }
    json->at(key).get_to(value);
  }
};

#define MEMBER(name) visit(#name, self.name)

void visit_row(auto& self, const auto& visit) {
  MEMBER(name);
  MEMBER(workload);
  MEMBER(workload_hash);
  MEMBER(api);
  MEMBER(device);
  MEMBER(requested);
  MEMBER(tuned);
  MEMBER(reason);
  MEMBER(checked_against);
  MEMBER(route);
  MEMBER(warnings);
  MEMBER(timer);
  MEMBER(timer_period);
  MEMBER(timer_bits);
  MEMBER(iterations);
  MEMBER(samples);
  MEMBER(wall_time);
  MEMBER(issue_time);
  MEMBER(compile_time);
  MEMBER(clock_mhz);
  MEMBER(precision);
  MEMBER(flops);
  MEMBER(bytes);
  MEMBER(working_set);
  MEMBER(steps);
  MEMBER(step);
  MEMBER(gflops);
  MEMBER(gbps);
  MEMBER(peak_gflops);
  MEMBER(peak_gbps);
  MEMBER(percent_of_peak);
  MEMBER(bound);
  MEMBER(memory);
  MEMBER(phases);
  MEMBER(statistics);
  MEMBER(parts);
  MEMBER(barriers);
}

void visit_info(auto& self, const auto& visit) {
  MEMBER(api);
  MEMBER(index);
  MEMBER(name);
  MEMBER(driver);
  MEMBER(version);
  MEMBER(is_cpu);
  MEMBER(vendor_id);
  MEMBER(uuid);
  MEMBER(pci_address);
  MEMBER(architecture);
  MEMBER(units);
  MEMBER(clock_mhz);
  MEMBER(memory_bytes);
  MEMBER(max_buffer_bytes);
  MEMBER(bus_bits);
  MEMBER(memory_mhz);
}

Json figure_json(const Figure& figure) {
  Json inputs = Json::array();
  for (const Input& input : figure.inputs)
    inputs.push_back({{"name", input.name}, {"value", input.value}, {"origin", input.origin}});
  return {{"value", figure.value},
          {"unit", figure.unit},
          {"formula", figure.formula},
          {"inputs", inputs},
          {"unverified", figure.unverified}};
}

Figure read_figure(const Json& json) {
  Figure figure{.value = json.at("value"),
                .unit = json.at("unit"),
                .formula = json.at("formula"),
                .unverified = json.at("unverified")};
  for (const Json& input : json.at("inputs"))
    figure.inputs.push_back(
        {.name = input.at("name"), .value = input.at("value"), .origin = input.at("origin")});
  return figure;
}

}  // namespace

void to_json(Json& json, const Row& row) {
  json = {{"status", name_of(row.status)}, {"params", row.axes}, {"warnings", row.warnings}};
  for (const auto& [name, value] : row.params) {
    const bool whole = value == std::floor(value) && std::abs(value) < 0x1p53;
    json["params"][name] = whole ? Json(static_cast<std::int64_t>(value)) : Json(value);
  }
  visit_row(row, Writer{&json});
}

void from_json(const Json& json, Row& row) {
  for (const char* key : {"name", "workload", "api", "device", "status", "params"}) {
    if (!json.contains(key)) throw Error("a row has no '{}'", key);
  }
  visit_row(row, Reader{&json});
  const auto status = std::ranges::find(status_names(), json.at("status").get<std::string>());
  if (status == status_names().end())
    throw Error("{} has the unknown status {}", row.name, dump(json.at("status")));
  row.status = static_cast<Status>(status - status_names().begin());
  for (const auto& [name, value] : json.at("params").items()) {
    if (value.is_string()) {
      row.axes[name] = value;
    } else {
      row.params[name] = value;
    }
  }
  if (row.ok() && (row.samples.empty() || std::ranges::min(row.samples) <= 0))
    throw Error("{} is ok, but its samples are missing or not above zero", row.name);
}

void to_json(Json& json, const DeviceInfo& info) { visit_info(info, Writer{&json}); }

void from_json(const Json& json, DeviceInfo& info) { visit_info(info, Reader{&json}); }

void to_json(Json& json, const PhysicalDevice& device) {
  json = {{"id", device.id},         {"name", device.name},
          {"vendor", device.vendor}, {"type", device.is_cpu ? "cpu" : "gpu"},
          {"apis", Json::object()},  {"peak", Json::object()}};
  Writer{&json}("architecture", device.architecture);
  Writer{&json}("paired_by", device.paired_by);
  for (const DeviceInfo& info : device.apis) json["apis"][info.api] = info;
  for (const auto& [name, figure] : device.peak) json["peak"][name] = figure_json(figure);
}

void from_json(const Json& json, PhysicalDevice& device) {
  device = {.id = json.at("id"),
            .name = json.at("name"),
            .vendor = json.at("vendor"),
            .is_cpu = json.at("type") == "cpu"};
  Reader{&json}("architecture", device.architecture);
  Reader{&json}("paired_by", device.paired_by);
  for (const auto& [api, info] : json.at("apis").items())
    device.apis.emplace_back(info.get<DeviceInfo>()).api = api;
  for (const auto& [name, figure] : json.at("peak").items())
    device.peak[name] = read_figure(figure);
}

std::string dump(const Json& json, int indent) {
  return json.dump(indent, ' ', false, Json::error_handler_t::replace);
}

}  // namespace cc
