#include "harness/commands/port/port_checklist.hpp"

#include <fmt/format.h>

#include "harness/barriers/barrier_wording.hpp"
#include "harness/commands/port/port_report.hpp"
#include "harness/report/model/row_format.hpp"
#include "support/text.hpp"

namespace cc {
namespace {

/// The first few, if there are many.
std::string listed(const std::vector<std::string>& names) {
  constexpr std::size_t most = 6;
  if (names.size() <= most) return fmt::format("{}", fmt::join(names, ", "));
  return fmt::format("{} and {} more", fmt::join(std::span(names).first(most), ", "),
                     names.size() - most);
}

/// Gives one sentence for all the subjects of which the same is said.
class GroupedSentences {
public:
  void add(const std::string& subject, const std::string& text) {
    add_once(texts_, text);
    add_once(subjects_[text], subject);
  }

  void append_to(std::vector<std::string>& list, const char* opening) const {
    for (const std::string& text : texts_)
      list.push_back(fmt::format("{} {}, {}", opening, listed(subjects_.at(text)), text));
  }

private:
  std::vector<std::string> texts_;
  std::map<std::string, std::vector<std::string>> subjects_;
};

/// Empty if the binding stays as it is.
std::string binding_change(const Kernel& kernel, const Binding& binding,
                           const PortedShaders& ported) {
  const std::optional<Descriptor> place = ported.place_of(kernel, binding, {});
  const std::string target = binding_line({.vulkan = place}).back();
  if (binding.kind == Binding::Kind::loose_uniforms) {
    std::vector<std::string> names;
    // The patch makes constants of those that the host never sets.
    for (const Binding& block :
         ported.is_patched ? ported.blocks_for(kernel, binding) : std::vector{binding}) {
      for (const Field& field : block.layout.fields)
        add_once(names, field.name.substr(0, field.name.find_first_of(".[")));
    }
    if (names.empty())
      return "make the loose uniforms constants. Vulkan has no uniforms outside blocks.";
    return fmt::format(
        "move the loose uniforms ({}) into {}{}. Vulkan has no uniforms outside blocks.",
        listed(names), place ? "a uniform block at " : "a block of ", target);
  }
  if (binding.kind == Binding::Kind::atomic_counter)
    return fmt::format(
        "replace the atomic counter '{}' with a storage buffer at {}. Vulkan has no atomic "
        "counters.",
        binding.name(), target);
  if (!place || place->binding == binding.declared_binding) return "";
  return fmt::format("give '{}' {}. In Vulkan, all kinds of resource share one range of bindings.",
                     binding.name(), target);
}

std::vector<std::string> shader_changes(const PortStudy& study, const PortedShaders& ported) {
  GroupedSentences sentences;
  bool is_for_opengl = false;
  for (const Kernel& kernel : study.job.kernels) {
    if (kernel.main.shader->flavour == Flavour::vulkan) continue;
    is_for_opengl = true;
    for (const Binding& binding : kernel.main.shader->interface.bindings) {
      if (!binding.used || binding.is_addressed()) continue;
      if (const std::string change = binding_change(kernel, binding, ported); !change.empty())
        sentences.add(kernel.pass->shader.front().filename().string(), change);
    }
  }
  std::vector<std::string> changes;
  sentences.append_to(changes, "In");
  if (!ported.patch.empty()) {
    changes.emplace_back(
        "Apply the patch from 'compare emit --to=patch'. It makes every edit that Vulkan's GLSL "
        "requires.");
  } else if (!ported.is_patched && is_for_opengl) {
    changes.push_back(fmt::format(
        "Convert the shaders with 'compare emit --to=vulkan-glsl'. There is no patch: {}",
        split(ported.why_unpatched, '\n').front()));
  }
  if (!study.hazards.empty())
    changes.push_back(fmt::format("Review the {} below. The first is at {}",
                                  counted(study.hazards.size(), "portability warning"),
                                  study.hazards.front().text()));
  return changes;
}

std::vector<std::string> barrier_changes(const PortStudy& study, const PortFindings& findings) {
  GroupedSentences missing;
  GroupedSentences needed;
  for (const BarrierReview& review : study.own_barriers.list) {
    if (!review.missing.empty())
      missing.add(review.before,
                  fmt::format("the program lacks a barrier for '{}'. Fix that first.",
                              review.missing.front().resource));
    if (!review.dependency.after.stages.empty())
      needed.add(review.before,
                 fmt::format("record a pipeline barrier: {}.", vulkan_barrier(review)));
  }
  std::vector<std::string> changes;
  missing.append_to(changes, "Before");
  needed.append_to(changes, "Before");
  if (!study.own_barriers.list.empty()) return changes;
  if (findings.to == nullptr)
    return {
        "The barriers are listed only once Vulkan has run this workload and passed its check. The "
        "reason why it has not is below."};
  GroupedSentences planned;
  for (const auto& [edge, text] : findings.to->barriers)
    planned.add(edge, fmt::format("record a pipeline barrier: {}.", text));
  planned.append_to(changes, "For the step");
  return changes;
}

std::vector<std::string> host_changes(const HostNeeds& needs) {
  GroupedSentences layouts;
  for (const auto& [shader, layout] : needs.layouts)
    layouts.add(shader, fmt::format("create a pipeline layout with {}{}.",
                                    counted(layout.bindings.size(), "binding"),
                                    layout.push_constant_bytes == 0
                                        ? ""
                                        : fmt::format(" and {} bytes of push constants",
                                                      layout.push_constant_bytes)));
  GroupedSentences usages;
  for (const ResourceUsage& usage : needs.usages) {
    if (!usage.flags.empty())
      usages.add("'" + usage.name + "'",
                 fmt::format("set the {} usage {}.", usage.is_image ? "image" : "buffer",
                             fmt::join(vulkan::sorted_names(usage.flags), " | ")));
  }
  std::vector<std::string> changes;
  layouts.append_to(changes, "For");
  usages.append_to(changes, "For");
  if (!needs.transitions.empty())
    changes.push_back(fmt::format("Record the {} below.",
                                  counted(needs.transitions.size(), "image layout transition")));
  return changes;
}

}  // namespace

PortChecklist port_checklist(const PortStudy& study, const PortFindings& findings) {
  return {.shaders = shader_changes(study, findings.shaders),
          .barriers = barrier_changes(study, findings),
          .host = host_changes(findings.host)};
}

}  // namespace cc
