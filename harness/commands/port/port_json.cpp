#include "backends/opengl/api.hpp"
#include "harness/barriers/barrier_wording.hpp"
#include "harness/commands/port/port_checklist.hpp"
#include "harness/commands/port/port_report.hpp"
#include "harness/explain/gap_report.hpp"
#include "harness/results/json.hpp"
#include "support/os/platform.hpp"

namespace cc {
namespace {

Json bits_json(const MemoryUses& bits) {
  Json names = Json::array();
  for (const MemoryUse bit : bits) names.push_back(opengl::constant_names({bit}));
  return names;
}

Json barriers_json(const BarrierReviews& reviews, bool only_for_vulkan) {
  Json list = Json::array();
  for (const BarrierReview& review : reviews.list) {
    if (review.is_only_for_vulkan() != only_for_vulkan) continue;
    MemoryUses missing;
    for (const MissingBarrier& each : review.missing) {
      if (!review.pipeline_barriers) missing.insert(each.bit);
    }
    list.push_back({{"before", review.before},
                    {"verdict", barrier_verdict(review)},
                    {"given", bits_json(review.given)},
                    {"needed", bits_json(review.needed)},
                    {"missing", bits_json(missing)},
                    {"surplus", bits_json(review.surplus())},
                    {"vulkan", vulkan_barrier(review)},
                    {"text", barrier_advice(review)}});
  }
  return list;
}

Json host_json(const HostNeeds& needs) {
  Json json = {{"pipeline_layouts", Json::array()},
               {"usages", Json::array()},
               {"transitions", Json::array()}};
  for (const auto& [shader, layout] : needs.layouts) {
    Json each = {
        {"shader", shader}, {"bindings", Json::array()}, {"push_constant_ranges", Json::array()}};
    for (const vulkan::LayoutBinding& binding : layout.bindings)
      each["bindings"].push_back({{"set", binding.place.set},
                                  {"binding", binding.place.binding},
                                  {"type", name_of(binding.type)},
                                  {"count", binding.count},
                                  {"name", binding.name}});
    if (layout.push_constant_bytes != 0)
      each["push_constant_ranges"].push_back({{"offset", 0}, {"size", layout.push_constant_bytes}});
    json["pipeline_layouts"].push_back(each);
  }
  for (const ResourceUsage& usage : needs.usages)
    json["usages"].push_back({{"name", usage.name},
                              {"kind", usage.is_image ? "image" : "buffer"},
                              {"flags", vulkan::sorted_names(usage.flags)}});
  for (const LayoutTransition& each : needs.transitions)
    json["transitions"].push_back({{"before", each.before},
                                   {"image", each.image},
                                   {"level", each.transition.levels.first},
                                   {"levels", each.transition.levels.count},
                                   {"from", name_of(each.transition.from)},
                                   {"to", name_of(each.transition.to)},
                                   {"after_first_iteration", each.is_in_later_iterations}});
  return json;
}

}  // namespace

std::string port_json(const PortStudy& study, const PortFindings& findings) {
  Json json = {{"workload", study.job.workload->name},
               {"device", *study.device},
               {"conclusions", port_conclusions(study, findings)},
               {"cases", study.main},
               {"driver_caches", for_this_system({.posix = "cold", .windows = "unknown"})},
               {"sweep", study.sweep},
               {"choices", Json::array()},
               {"bindings", Json::array()},
               {"own_barriers", barriers_json(study.own_barriers, false)},
               {"vulkan_only_barriers", barriers_json(study.own_barriers, true)},
               {"barriers_not_judged", study.own_barriers.unjudged},
               {"host", host_json(findings.host)},
               {"api_gaps", api_gaps_json(study.gaps)},
               {"hazards", Json::array()}};
  if (const auto& change = findings.overall; change && change->was_compared()) {
    json["vulkan_speedup"] = {{"value", change->speedup.value},
                              {"low", change->speedup.low},
                              {"high", change->speedup.high},
                              {"beyond_noise", change->is_difference()},
                              {"verdict", name_of(change->kind)}};
  }
  const PortChecklist checklist = port_checklist(study, findings);
  json["checklist"] = {
      {"shaders", checklist.shaders}, {"barriers", checklist.barriers}, {"host", checklist.host}};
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
  for (const Diagnostic& hazard : study.hazards)
    json["hazards"].push_back(
        {{"rule", hazard.kind}, {"where", hazard.location.text()}, {"text", hazard.sentences()}});
  return dump(json, 1) + "\n";
}

}  // namespace cc
