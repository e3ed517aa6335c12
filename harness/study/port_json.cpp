#include "harness/results/json.hpp"
#include "harness/study/port_report.hpp"

namespace cc {

std::string port_json(const PortStudy& study, const PortFindings& findings) {
  Json json = {{"workload", study.job.workload->name},
               {"device", *study.device},
               {"conclusions", port_conclusions(study, findings)},
               {"cases", study.main},
               {"driver_caches", "cold"},
               {"sweep", study.sweep},
               {"choices", Json::array()},
               {"bindings", Json::array()},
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
    const Line line = binding_line(move);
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
