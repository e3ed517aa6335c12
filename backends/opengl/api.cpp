#include "backends/opengl/api.hpp"

#include <fmt/ranges.h>

#include "support/text.hpp"

namespace cc {
namespace opengl {

const Axis& axis_of(ShaderForm) {
  static const Axis axis{.name = "gl-shader",
                         .help = "Whether the OpenGL driver is given GLSL or SPIR-V",
                         .scope = Axis::Scope::code,
                         .values = names_of<ShaderForm>()};
  return axis;
}

const Axis& axis_of(Allocation) {
  static const Axis axis{.name = "gl-buffers",
                         .help = "How OpenGL buffers are allocated",
                         .scope = Axis::Scope::buffers,
                         .values = names_of<Allocation>(),
                         .when_preferred = "used sparse buffers, which are faster on this driver"};
  return axis;
}

const Axis& axis_of(CopyMethod) {
  static const Axis axis{.name = "gl-copy",
                         .help = "How OpenGL makes a copy pass",
                         .scope = Axis::Scope::device_copies,
                         .values = names_of<CopyMethod>(),
                         .when_preferred = "copied with a shader, which is faster on this driver"};
  return axis;
}

const Axis& axis_of(ContextSource) {
  static const Axis axis{.name = "gl-context",
                         .help = "Where OpenGL's context comes from",
                         .scope = Axis::Scope::context,
                         .values = names_of<ContextSource>(),
                         .automatic = true};
  return axis;
}

MemoryUses bits_for(MemoryUse use) {
  using enum MemoryUse;
  // The specification names no bit for mipmaps, and drivers draw the levels.
  return use == mipmaps ? MemoryUses{image_copy, sampled, attachment} : MemoryUses{use};
}

const std::vector<std::string>& bit_names() {
  static const std::vector<std::string> names = {"vertex_attrib_array",
                                                 "element_array",
                                                 "uniform",
                                                 "texture_fetch",
                                                 "shader_image_access",
                                                 "command",
                                                 "pixel_buffer",
                                                 "texture_update",
                                                 "buffer_update",
                                                 "framebuffer",
                                                 "transform_feedback",
                                                 "atomic_counter",
                                                 "shader_storage",
                                                 "client_mapped_buffer",
                                                 "query_buffer",
                                                 "all"};
  return names;
}

std::string constant_names(const MemoryUses& uses) {
  if (uses.contains(MemoryUse::all)) return "GL_ALL_BARRIER_BITS";
  std::vector<std::string> names;
  names.reserve(uses.size());
  for (const MemoryUse use : uses)
    names.push_back("GL_" + upper_case(bit_names().at(static_cast<std::size_t>(use))) +
                    "_BARRIER_BIT");
  return uses.empty() ? "none" : fmt::format("{}", fmt::join(names, " | "));
}

}  // namespace opengl

const Api& opengl_api() {
  using namespace opengl;
  static const Api api{
      .name = "opengl",
      .title = "OpenGL",
      .axes = {{.axis = &axis_of(SpirvOpt{}),
                .only_with = {{axis_of(ShaderForm{}).name, name_of(ShaderForm::spirv)}}},
               {.axis = &axis_of(ShaderForm{})},
               // Only to be refused: a row that ignored it would seem to have that size.
               {.axis = &subgroup_size_axis()},
               {.axis = &axis_of(Barriers{})},
               {.axis = &axis_of(Allocation{})},
               {.axis = &axis_of(CopyMethod{})},
               {.axis = &axis_of(ContextSource{})}},
      .accuracy_bounds = {{"division", "2.5 ULP"},
                          {"sqrt", "as 1 / inversesqrt, which has 2 ULP"},
                          {"sin", "nothing"},
                          {"exp", "3 + 2 |x| ULP"}},
      .driver_hints =
          {{vendor::amd, "install libegl-mesa0 and libgl1-mesa-dri"},
           {vendor::intel, "install libegl-mesa0 and libgl1-mesa-dri"},
           {vendor::nvidia,
            "install libegl-nvidia0; in a container, add graphics to NVIDIA_DRIVER_CAPABILITIES"}},
      .windows_hint =
          "Windows gives OpenGL one GPU to a program; choose it for compute-compare.exe under "
          "Settings, System, Display, Graphics"};
  return api;
}

}  // namespace cc
