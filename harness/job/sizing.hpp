// Works out the size, layout and format of each resource, from its table in the workload file, its
// data files and the shaders that use it. `resolve` calls this.
#pragma once

#include "compiler/interface/interface.hpp"
#include "harness/data/range_layout.hpp"
#include "harness/data/resource.hpp"
#include "harness/job/job.hpp"

namespace cc {

/// The ways in which the passes see one resource.
struct Views {
  std::vector<const Binding*> bindings;
  std::vector<const Binding*> ported;  ///< In users' Vulkan ports.
  std::set<const Binding*> of_one_layer;
  std::vector<TypedRange> ranges;  ///< The whole ones too.
  const Binding* last_writer = nullptr;
  const Pass* writing_pass = nullptr;
  bool indirect = false;
  bool copied = false;                  ///< A copy, a clear or the making of mipmaps names it.
  std::optional<Layout> copied_layout;  ///< If no shader sees it: that of a copy's other end.
};

/// Sets the layout and the size, and checks the resource's data files. Throws InputError.
void size_resource(Resource& resource, const Views& views, const Params& params);

/// Does so for all of a job's resources, and adds their ranges to their views.
void size_resources(const Job& job, Resources& resources, std::map<std::string, Views>& views);

/// The part of size_resource that is for images.
ImageSpec image_spec_for(const Declaration& declared, const Views& views, const Params& params);

/// Throws InputError, which starts with `where`, unless the sampler suits the image.
void require_sampler(const SamplerSpec& sampler, const ImageSpec& image, const std::string& name,
                     const SourceLocation& where);

/// Throws InputError if the host could not hold that much twice over.
void require_bytes(const Declaration& declared, double bytes);

/// Throws InputError if the host could not hold the resources and their results.
void require_host_memory(const Resources& resources);

}  // namespace cc
