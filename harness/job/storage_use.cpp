#include "harness/job/storage_use.hpp"

#include <set>

namespace cc {

std::vector<StorageUse> uses_of(const Job& job, const Step& step) {
  if (const auto* transfer = std::get_if<Transfer>(&step)) {
    return {{.storage = transfer->storage(0), .reads = transfer->pass->action != Action::clear},
            {.storage = transfer->target(), .writes = true}};
  }
  const auto& launch = std::get<Launch>(step);
  const Kernel& kernel = job.kernels[launch.kernel];
  std::set<const Shader*> shaders = {kernel.main.shader.get()};
  for (const auto& [api, port] : kernel.ports) shaders.insert(port.shader.get());
  std::vector<StorageUse> uses;
  for (const Shader* shader : shaders) {
    for (const Binding& binding : shader->interface.bindings) {
      if (const Resource* resource = bound_resource(job.resources, *kernel.pass, binding))
        uses.push_back({.storage = storage_name(launch.renaming, resource->name),
                        .reads = binding.reads,
                        .writes = binding.writes,
                        .shader = shader,
                        .slot = binding.slot});
    }
  }
  if (kernel.pass->indirect)
    uses.push_back({.storage = storage_name(launch.renaming, kernel.pass->indirect->name),
                    .reads = true,
                    .counts_groups = true});
  return uses;
}

}  // namespace cc
