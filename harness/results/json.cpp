#include "harness/results/json.hpp"

#include <cmath>

#include "harness/results/members.hpp"
#include "support/text.hpp"

namespace cc {
namespace {

/// Leaves out what is unknown.
struct Writer {
  Json* json;

  void operator()(const char* key, const std::optional<double>& value) const {
    if (value && std::isfinite(*value)) (*json)[key] = *value;
  }
  void operator()(const char* key, const Spelled auto& value) const {
    (*json)[key] = name_of(value);
  }
  template <typename Named>
  void operator()(const char* key, const std::optional<Named>& value) const {
    if (value) (*json)[key] = name_of(*value);
  }
  template <Spelled Enum>
  void operator()(const char* key, const std::map<std::string, Enum>& values) const {
    for (const auto& [name, value] : values) (*json)[key][name] = name_of(value);
  }
  void operator()(const char* key, const Phases& phases) const {
    Json times;
    visit_phases(phases, Writer{&times});
    (*this)(key, times);
  }
  void operator()(const char* key, const Parts& parts) const {
    (*this)(key, parts.passes);
    if (!parts.barriers.empty()) (*json)[key][barriers_key] = parts.barriers;
    if (!parts.without_barriers.empty()) (*json)[key][no_barriers_key] = parts.without_barriers;
  }
  template <typename Value>
    requires(!Spelled<Value>)
  void operator()(const char* key, const Value& value) const {
    if (value != Value{}) (*json)[key] = value;
  }
};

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

}  // namespace

void to_json(Json& json, const Row& row) {
  json = {{"status", name_of(row.status)}, {"params", row.axes}, {"warnings", row.warnings}};
  for (const auto& [name, value] : row.params) {
    const bool whole = value == std::floor(value) && std::abs(value) < 0x1p53;
    json["params"][name] = whole ? Json(static_cast<std::int64_t>(value)) : Json(value);
  }
  for (const auto& [name, value] : row.requested.params)
    json["requested"][name] = format_number(value);
  for (const auto& [name, value] : row.requested.axes) json["requested"][name] = value;
  if (row.requested.quick) json["requested"]["quick"] = "true";
  visit_row(row, Writer{&json});
  if (row.spirv_bytes) json["statistics"][spirv_bytes_key] = *row.spirv_bytes;
  for (std::size_t i = 0; i < row.tuning.size(); ++i)
    Writer{&json["tuning"][i]}("ratio", ratio_to_best(row.tuning[i], row.tuning));
}

void to_json(Json& json, const Candidate& candidate) { visit_candidate(candidate, Writer{&json}); }

void to_json(Json& json, const DeviceInfo& info) { visit_info(info, Writer{&json}); }

void to_json(Json& json, const PhysicalDevice& device) {
  json = {{"id", device.id},         {"name", device.name},
          {"vendor", device.vendor}, {"type", device.is_cpu ? "cpu" : "gpu"},
          {"apis", Json::object()},  {"peak", Json::object()}};
  Writer{&json}("architecture", device.architecture);
  Writer{&json}("architecture_code", device.architecture_code);
  Writer{&json}("paired_by", device.paired_by);
  Writer{&json}("assumptions", device.assumptions);
  for (const DeviceInfo& info : device.other_drivers) json["other_drivers"].push_back(info);
  for (const DeviceInfo& info : device.apis) json["apis"][info.api] = info;
  for (const auto& [name, figure] : device.peak) json["peak"][name] = figure_json(figure);
}

std::string dump(const Json& json, int indent) {
  return json.dump(indent, ' ', false, Json::error_handler_t::replace);
}

}  // namespace cc
