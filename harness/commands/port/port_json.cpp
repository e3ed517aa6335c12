#include "harness/commands/port/port_report.hpp"
#include "harness/results/json.hpp"

namespace cc {
namespace {

Json bit_names(const opengl::BarrierBits& bits) {
  Json names = Json::array();
  for (const opengl::BarrierBit bit : bits) names.push_back(opengl::constant_names({bit}));
  return names;
}

Json barriers_json(const std::vector<BarrierReview>& reviews) {
  Json list = Json::array();
  for (const BarrierReview& review : reviews) {
    opengl::BarrierBits missing;
    for (const MissingBarrier& each : review.missing) missing.insert(each.bit);
    list.push_back({{"before", review.pass->label},
                    {"verdict", barrier_verdict(review)},
                    {"given", bit_names(review.given)},
                    {"needed", bit_names(review.kept())},
                    {"missing", bit_names(missing)},
                    {"surplus", bit_names(review.surplus())},
                    {"vulkan", vulkan_barrier(review)},
                    {"text", barrier_advice(review)}});
  }
  return list;
}

Json host_json(const HostNeeds& needs) {
  Json json = {{"pipeline_layouts", Json::array()},
               {"usages", Json::array()},
               {"transitions", Json::array()}};
  for (const PipelineLayout& layout : needs.layouts) {
    Json each = {{"shader", layout.shader},
                 {"bindings", Json::array()},
                 {"push_constant_ranges", Json::array()}};
    for (const LayoutBinding& binding : layout.bindings)
      each["bindings"].push_back({{"set", binding.place.set},
                                  {"binding", binding.place.binding},
                                  {"type", binding.type},
                                  {"count", binding.count},
                                  {"name", binding.name}});
    if (layout.push_constant_bytes != 0)
      each["push_constant_ranges"].push_back({{"offset", 0}, {"size", layout.push_constant_bytes}});
    json["pipeline_layouts"].push_back(each);
  }
  for (const ResourceUsage& usage : needs.usages)
    json["usages"].push_back({{"name", usage.name},
                              {"kind", usage.is_image ? "image" : "buffer"},
                              {"flags", usage.flags}});
  for (const LayoutTransition& each : needs.transitions)
    json["transitions"].push_back({{"before", each.before->label},
                                   {"image", each.image},
                                   {"level", each.levels.first},
                                   {"levels", each.levels.count},
                                   {"from", each.from},
                                   {"to", each.to},
                                   {"after_first_iteration", each.is_in_later_iterations}});
  return json;
}

}  // namespace

std::string port_json(const PortStudy& study, const PortFindings& findings) {
  Json json = {{"workload", study.job.workload->name},
               {"device", *study.device},
               {"conclusions", port_conclusions(study, findings)},
               {"cases", study.main},
               {"driver_caches", "cold"},
               {"sweep", study.sweep},
               {"choices", Json::array()},
               {"bindings", Json::array()},
               {"own_barriers", barriers_json(findings.own_barriers)},
               {"host", host_json(findings.host)},
               {"hazards", Json::array()}};
  if (const auto& change = findings.overall; change && change->was_compared()) {
    json["vulkan_speedup"] = {{"value", change->speedup.value},
                              {"low", change->speedup.low},
                              {"high", change->speedup.high},
                              {"beyond_noise", change->is_difference()},
                              {"verdict", name_of(change->kind)}};
  }
  for (const Choice& choice : study.choices)
    json["choices"].push_back({{"axis", choice.axis->name}, {"cases", choice.rows}});
  for (const BindingMove& move : findings.bindings) {
    const TableRow line = binding_line(move);
    json["bindings"].push_back({{"shader", line[0]},
                                {"name", line[1]},
                                {"kind", line[2]},
                                {"declared", line[3]},
                                {"vulkan", line[4]}});
  }
  for (const Hazard& hazard : study.hazards)
    json["hazards"].push_back(
        {{"rule", name_of(hazard.rule)}, {"where", hazard.where}, {"text", hazard.text}});
  return dump(json, 1) + "\n";
}

}  // namespace cc
