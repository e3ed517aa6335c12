#include "harness/job/job.hpp"

#include <algorithm>

#include "support/error.hpp"

namespace cc {

const Resource& Job::resource(const std::string& name) const {
  const Resource* found = resources.find(name);
  if (found == nullptr) throw Error("{} has no resource '{}'", workload->name, name);
  return *found;
}

std::vector<std::string> Job::resource_names() const {
  std::vector<std::string> names;
  std::ranges::transform(resources, std::back_inserter(names), &Resource::name);
  return names;
}

const Pass& Job::pass_at(std::size_t position) const {
  const Step& step = steps[order.at(position)];
  const auto* launch = std::get_if<Launch>(&step);
  return launch != nullptr ? *kernels[launch->kernel].pass : *std::get<Transfer>(step).pass;
}

bool Job::waits_for_each_command() const {
  return only_transfers() || std::ranges::any_of(resources, &Resource::is_pageable);
}

bool Job::makes_uneven_mipmaps() const {
  for (const Transfer& transfer : all<Transfer>()) {
    const std::optional<ImageSpec>& image = resource(transfer.target()).image;
    if (transfer.pass->action != Action::mipmaps || !image) continue;
    for (std::size_t level = 0; level + 1 < image->levels; ++level) {
      const Size3 size = image->level_size(level);
      if (std::ranges::any_of(std::span(size).first(image->shape.dimensions),
                              [](std::uint32_t side) { return side > 1 && side % 2 != 0; }))
        return true;
    }
  }
  return false;
}

bool Job::has(Axis::Scope scope) const {
  switch (scope) {
    case Axis::Scope::code:
    case Axis::Scope::dispatches: return !only_transfers();
    case Axis::Scope::loose_uniforms:
      return std::ranges::any_of(kernels, [](const Kernel& kernel) {
        return std::ranges::any_of(
            kernel.main.shader->interface.bindings, [](const Binding& binding) {
              return binding.used && binding.kind == Binding::Kind::loose_uniforms;
            });
      });
    case Axis::Scope::buffers:
      return std::ranges::any_of(resources,
                                 [](const Resource& resource) { return !resource.image; });
    case Axis::Scope::device_copies:
      // Pinned buffers are the device's own.
      return std::ranges::any_of(all<Transfer>(), [&](const Transfer& transfer) {
        const Resource& target = resource(transfer.target());
        return transfer.pass->action == Action::copy && !target.image && !target.is_pageable() &&
               !resource(transfer.storage(0)).is_pageable();
      });
    default: return false;
  }
}

Size3 groups_of(const Launch& launch, const Pass& pass, const Size3& local_size) {
  Size3 groups = launch.extent;
  for (std::size_t axis = 0; axis < groups.size() && !pass.extent_in_groups; ++axis)
    groups.at(axis) = static_cast<std::uint32_t>(divide_up(groups.at(axis), local_size.at(axis)));
  return groups;
}

}  // namespace cc
