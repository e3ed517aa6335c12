#include "harness/commands/port/host_needs.hpp"

#include "harness/job/subresources.hpp"
#include "support/text.hpp"

namespace cc {
namespace {

ShaderLayout shader_layout(const Kernel& kernel) {
  const Interface& interface = kernel.main.shader->interface;
  return {.shader = kernel.pass->shader.front().filename().string(),
          .layout = vulkan::pipeline_layout(interface, {}, vulkan::ported_descriptors(interface))};
}

/// A buffer texture is a buffer on Vulkan.
bool has_layouts(const Resource& resource) {
  return resource.image && resource.image->shape.kind != Shape::Kind::buffer;
}

bool is_uploaded(const Resource& resource) {
  return !resource.declared.init.empty() ||
         (resource.declared.fill != Fill::zero && resource.declared.fill != Fill::undefined);
}

std::vector<ResourceUsage> resource_usages(const Job& job) {
  std::map<std::string, std::set<vulkan::Usage>> flags;
  for (const Step& step : job.steps) {
    for (const StepAccess& access : step_accesses(job, step))
      flags[access.storage].merge(
          vulkan::usage_for(access.use, access.writes, has_layouts(job.resource(access.storage))));
  }
  std::vector<ResourceUsage> usages;
  for (const Resource& resource : job.resources) {
    if (is_uploaded(resource)) flags[resource.name].insert(vulkan::Usage::transfer_dst);
    usages.push_back(
        {.name = resource.name, .is_image = has_layouts(resource), .flags = flags[resource.name]});
  }
  return usages;
}

/// Follows two iterations, since the second starts with the layouts that the first has left.
std::vector<LayoutTransition> layout_transitions(const Job& job) {
  using vulkan::ImageLayout;
  std::map<std::string, vulkan::LayoutTracker> images;
  for (const Resource& resource : job.resources) {
    if (resource.image && has_layouts(resource))
      images.try_emplace(
          resource.name, resource.image->levels,
          is_uploaded(resource) ? ImageLayout::transfer_dst_optimal : ImageLayout::undefined);
  }
  std::vector<LayoutTransition> transitions;
  std::set<std::tuple<const Pass*, std::string, vulkan::Transition>> seen;
  for (std::size_t command = 0; command < 2 * job.order.size(); ++command) {
    const std::size_t position = command % job.order.size();
    const Pass* pass = &job.pass_at(position);
    std::map<std::string, vulkan::WantedLayouts> wanted;
    for (const StepAccess& access : step_accesses(job, job.steps[job.order[position]])) {
      if (images.contains(access.storage))
        wanted[access.storage].add(access.use, access.writes, access.part.levels);
    }
    for (const auto& [image, layouts] : wanted) {
      for (const vulkan::Transition& transition : images.at(image).step(layouts)) {
        if (seen.emplace(pass, image, transition).second)
          transitions.push_back({.before = pass,
                                 .image = image,
                                 .transition = transition,
                                 .is_in_later_iterations = command != position});
      }
    }
  }
  return transitions;
}

}  // namespace

HostNeeds host_needs(const Job& job) {
  HostNeeds needs{.usages = resource_usages(job), .transitions = layout_transitions(job)};
  for (const Kernel& kernel : job.kernels) add_once(needs.layouts, shader_layout(kernel));
  return needs;
}

}  // namespace cc
