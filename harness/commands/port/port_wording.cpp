#include <fmt/format.h>

#include "harness/barriers/barrier_wording.hpp"
#include "harness/commands/port/port_report.hpp"
#include "harness/explain/gap_report.hpp"
#include "harness/report/model/row_format.hpp"
#include "support/text.hpp"

namespace cc {
namespace {

std::string titles_of(std::vector<std::string> apis, std::string_view separator) {
  std::ranges::transform(apis, apis.begin(), api_title);
  return fmt::format("{}", fmt::join(apis, separator));
}

std::string agreement(const PortFindings& findings) {
  if (!findings.capture_fault.empty())
    return "No API or shader is to blame: " + findings.capture_fault + ".";
  if (!findings.shader_fault.empty())
    return "The shader is at fault, and no API is to blame: " + findings.shader_fault;
  if (findings.wrong.size() > 1 && findings.agreeing.empty())
    return "No API gives the expected outputs: see below.";
  if (!findings.wrong.empty())
    return fmt::format("The outputs disagree: see {} below.", titles_of(findings.wrong, " and "));
  if (findings.disputed)
    return "The outputs disagree, and nothing says which are right: see below.";
  if (findings.agreeing.size() < 2) return "The outputs could not be compared between APIs.";
  return fmt::format("The outputs agree on {}{}.", titles_of(findings.agreeing, ", "),
                     findings.unchecked.empty()
                         ? ""
                         : fmt::format("; unchecked: {}", fmt::join(findings.unchecked, ", ")));
}

std::string cause_of_gap(const Remedy& remedy) {
  const auto& [axis, row, rival] = remedy;
  return fmt::format(
      "The cause is {}, not the API: with --{}={}, {} takes {} against {}'s {}.",
      axis->scope == Axis::Scope::buffers ? "how the buffers are allocated" : "one choice",
      axis->name, row->axes.at(axis->name), api_title(row->api), format_time(row->time()),
      api_title(rival->api), format_time(rival->time()));
}

std::string crossover(const std::string& swept, const std::vector<Lead>& leads) {
  std::vector<std::string> spans;
  for (const auto& [size, kind] : leads) {
    std::string lead = kind == Change::Kind::faster ? "Vulkan leads" : "OpenGL leads";
    if (kind == Change::Kind::level) lead = "level";
    if (kind == Change::Kind::too_noisy) lead = "too noisy to tell";
    spans.push_back(fmt::format("from {} = {}, {}", swept, format_number(size), lead));
  }
  return fmt::format("Over the sizes: {}.", fmt::join(spans, "; "));
}

}  // namespace

std::vector<std::string> port_conclusions(const PortStudy& study, const PortFindings& findings) {
  std::vector<std::string> conclusions;
  if (study.interrupted)
    conclusions.emplace_back("The study was interrupted, so rows and causes may be missing.");
  if (!study.main.empty()) conclusions.push_back(agreement(findings));
  if (!findings.first_difference.empty()) conclusions.push_back(findings.first_difference);
  if (findings.overall)
    conclusions.push_back(
        fmt::format("Vulkan against OpenGL: {}.", format_change(*findings.overall)));
  if (findings.remedy) conclusions.push_back(cause_of_gap(*findings.remedy));
  for (const ApiGap& gap : study.gaps) {
    if (!gap.rewrites.empty() && gap.rewrites.front().helps())
      conclusions.push_back(gap_summary(gap));
  }
  if (!findings.leads.empty()) conclusions.push_back(crossover(study.swept, findings.leads));
  if (!study.own_barriers.list.empty()) conclusions.push_back(barrier_headline(study.own_barriers));
  if (!study.hazards.empty())
    conclusions.push_back(fmt::format("Portability warnings: {}.", study.hazards.size()));
  if (study.device->is_cpu)
    conclusions.emplace_back(
        "These are CPU figures, from software drivers. They say nothing of any GPU.");
  return conclusions;
}

TableRow binding_line(const BindingMove& move) {
  std::string place = "push constants";
  if (move.vulkan) place = fmt::format("binding {}", move.vulkan->binding);
  if (move.vulkan && move.vulkan->set != 0) place += fmt::format(" of set {}", move.vulkan->set);
  return {move.shader, move.name, name_of(move.kind),
          move.declared ? std::to_string(*move.declared) : "", place};
}

}  // namespace cc
