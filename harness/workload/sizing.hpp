#pragma once

#include "compiler/interface/interface.hpp"
#include "harness/workload/resource.hpp"

namespace cc {

/// The ways in which the passes see one resource.
struct Views {
  std::vector<const Binding*> bindings;
  std::vector<const Binding*> ported;  ///< In users' Vulkan ports.
  const Binding* last_writer = nullptr;
  const Pass* writing_pass = nullptr;
  bool indirect = false;
  bool copied = false;
};

/// Sets the layout and the size, and checks the resource's data files. Throws InputError.
void size_resource(Resource& resource, const Views& views, const Params& params);

/// Throws InputError if the host could not hold the resources and their results.
void require_host_memory(const std::vector<Resource>& resources);

}  // namespace cc
