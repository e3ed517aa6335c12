#include "harness/commands/port/host_needs.hpp"

#include "backends/vulkan/api.hpp"
#include "harness/job/subresources.hpp"
#include "support/text.hpp"

namespace cc {
namespace {

constexpr const char* source_layout = "TRANSFER_SRC_OPTIMAL";
constexpr const char* target_layout = "TRANSFER_DST_OPTIMAL";

PipelineLayout pipeline_layout(const Kernel& kernel) {
  const Interface& interface = kernel.main.shader->interface;
  PipelineLayout layout{.shader = kernel.pass->shader.front().filename().string()};
  auto places = vulkan::ported_descriptors(interface);
  for (const Binding& binding : interface.bindings) {
    if (!binding.used || binding.element != 0) continue;
    if (&binding == vulkan::pushed_block(interface, {})) {
      layout.push_constant_bytes = round_up(binding.layout.fixed_bytes(), 4);
      continue;
    }
    if (binding.is_alias &&
        std::ranges::count(layout.bindings, places[binding.slot], &LayoutBinding::place) != 0)
      continue;
    layout.bindings.push_back({.place = places[binding.slot],
                               .name = binding.unindexed_name(),
                               .type = vulkan::descriptor_type_name(binding),
                               .count = std::max(binding.array_size, 1U)});
  }
  std::ranges::sort(layout.bindings, {}, &LayoutBinding::place);
  return layout;
}

/// A buffer texture is a buffer on Vulkan.
bool has_layouts(const Resource& resource) {
  return resource.image && resource.image->shape.kind != Shape::Kind::buffer;
}

bool is_uploaded(const Resource& resource) {
  return !resource.declared.init.empty() || resource.declared.fill != Fill::zero;
}

std::set<std::string> usage_flags(const Resource& resource, const StepAccess& access) {
  const bool is_image = has_layouts(resource);
  switch (access.use) {
    case MemoryUse::storage:
    case MemoryUse::atomic_counter: return {"STORAGE_BUFFER"};
    case MemoryUse::uniform: return {"UNIFORM_BUFFER"};
    case MemoryUse::image: return {is_image ? "STORAGE" : "STORAGE_TEXEL_BUFFER"};
    case MemoryUse::sampled: return {is_image ? "SAMPLED" : "UNIFORM_TEXEL_BUFFER"};
    case MemoryUse::indirect: return {"INDIRECT_BUFFER"};
    case MemoryUse::mipmaps: return {"TRANSFER_SRC", "TRANSFER_DST"};
    default: return {access.writes ? "TRANSFER_DST" : "TRANSFER_SRC"};
  }
}

std::vector<ResourceUsage> resource_usages(const Job& job) {
  std::map<std::string, std::set<std::string>> flags;
  for (const Step& step : job.steps) {
    for (const StepAccess& access : step_accesses(job, step))
      flags[access.storage].merge(usage_flags(job.resource(access.storage), access));
  }
  std::vector<ResourceUsage> usages;
  for (const Resource& resource : job.resources) {
    if (is_uploaded(resource)) flags[resource.name].insert("TRANSFER_DST");
    usages.push_back(
        {.name = resource.name, .is_image = has_layouts(resource), .flags = flags[resource.name]});
  }
  return usages;
}

std::string layout_for(const StepAccess& access, std::size_t level) {
  switch (access.use) {
    case MemoryUse::sampled: return "SHADER_READ_ONLY_OPTIMAL";
    case MemoryUse::image: return "GENERAL";
    case MemoryUse::mipmaps: return level == 0 ? source_layout : target_layout;
    default: return access.writes ? target_layout : source_layout;
  }
}

class LayoutTracker {
public:
  explicit LayoutTracker(const Job& job) : job_(job) {
    for (const Resource& resource : job.resources) {
      if (resource.image && has_layouts(resource))
        layouts_[resource.name].assign(resource.image->levels,
                                       is_uploaded(resource) ? target_layout : "UNDEFINED");
    }
  }

  void step(std::size_t position, bool is_later) {
    const std::vector<StepAccess> accesses = step_accesses(job_, job_.steps[job_.order[position]]);
    std::map<std::string, std::map<std::size_t, std::string>> wanted;  // By image and level.
    for (const StepAccess& access : accesses) {
      if (!layouts_.contains(access.storage)) continue;
      for (std::size_t level = access.part.levels.first; level < access.part.levels.end();
           ++level) {
        const std::string layout = layout_for(access, level);
        std::string& chosen = wanted[access.storage].try_emplace(level, layout).first->second;
        if (chosen != layout) chosen = "GENERAL";
      }
    }
    for (const auto& [image, levels] : wanted)
      move(job_.pass_at(position), image, levels, is_later);
    if (accesses.empty() || accesses.front().use != MemoryUse::mipmaps) return;
    // Each level but the last is then the source of the next one's blit.
    std::vector<std::string>& made = layouts_.at(accesses.front().storage);
    std::fill(made.begin(), made.end() - 1, source_layout);
  }

  std::vector<LayoutTransition> transitions;

private:
  void move(const Pass& pass, const std::string& image,
            const std::map<std::size_t, std::string>& levels, bool is_later) {
    std::vector<LayoutTransition> runs;
    for (const auto& [level, to] : levels) {
      const std::string from = std::exchange(layouts_.at(image).at(level), to);
      if (from == to) continue;
      if (runs.empty() || runs.back().levels.end() != level || runs.back().from != from ||
          runs.back().to != to)
        runs.push_back({&pass, image, {.first = level}, from, to, is_later});
      ++runs.back().levels.count;
    }
    for (const LayoutTransition& run : runs) {
      if (seen_.emplace(&pass, image, run.levels, run.from, run.to).second)
        transitions.push_back(run);
    }
  }

  const Job& job_;
  std::map<std::string, std::vector<std::string>> layouts_;  ///< By image and level.
  std::set<std::tuple<const Pass*, std::string, Range, std::string, std::string>> seen_;
};

}  // namespace

HostNeeds host_needs(const Job& job) {
  HostNeeds needs{.usages = resource_usages(job)};
  for (const Kernel& kernel : job.kernels) add_once(needs.layouts, pipeline_layout(kernel));
  LayoutTracker tracker(job);
  for (const bool is_later : {false, true}) {
    for (std::size_t position = 0; position < job.order.size(); ++position)
      tracker.step(position, is_later);
  }
  needs.transitions = std::move(tracker.transitions);
  return needs;
}

}  // namespace cc
