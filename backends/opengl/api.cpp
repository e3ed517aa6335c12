#include "backends/opengl/api.hpp"

#include <fmt/ranges.h>

#include "support/text.hpp"

namespace cc {
namespace opengl {

const Axis& axis_of(ShaderForm) {
  static const Axis axis{.name = "gl-shader",
                         .help = "What the OpenGL driver is handed",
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

BarrierBits bits_for(MemoryUse use) {
  using enum BarrierBit;
  switch (use) {
    case MemoryUse::storage: return {shader_storage};
    case MemoryUse::atomic_counter: return {atomic_counter};
    case MemoryUse::uniform: return {uniform};
    case MemoryUse::image: return {shader_image_access};
    case MemoryUse::sampled: return {texture_fetch};
    case MemoryUse::copy: return {buffer_update};
    case MemoryUse::image_copy: return {texture_update};
    // The specification names no bit for it, and drivers draw the levels.
    case MemoryUse::mipmaps: return {texture_update, texture_fetch, framebuffer};
    default: return {command};
  }
}

std::uint32_t mask_of(const BarrierBits& bits) {
  std::uint32_t mask = 0;
  // The fifth bit is an extension's.
  for (const BarrierBit bit : bits)
    mask |= (bit < BarrierBit::shader_image_access ? 1U : 2U) << static_cast<unsigned>(bit);
  return bits.contains(BarrierBit::all) ? UINT32_MAX : mask;
}

BarrierBits bits_in(std::uint32_t mask) {
  if (mask == UINT32_MAX) return {BarrierBit::all};
  BarrierBits bits;
  for (int i = 0; i < static_cast<int>(BarrierBit::all); ++i) {
    if ((mask & mask_of({static_cast<BarrierBit>(i)})) != 0)
      bits.insert(static_cast<BarrierBit>(i));
  }
  return bits;
}

std::string constant_names(const BarrierBits& bits) {
  if (bits.contains(BarrierBit::all)) return "GL_ALL_BARRIER_BITS";
  std::vector<std::string> names;
  names.reserve(bits.size());
  for (const BarrierBit bit : bits)
    names.push_back("GL_" + upper_case(name_of(bit)) + "_BARRIER_BIT");
  return bits.empty() ? "none" : fmt::format("{}", fmt::join(names, " | "));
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
      .driver_hints = {
          {vendor::amd, "install libegl-mesa0 and libgl1-mesa-dri"},
          {vendor::intel, "install libegl-mesa0 and libgl1-mesa-dri"},
          {vendor::nvidia,
           "install libegl-nvidia0; in a container, add graphics to NVIDIA_DRIVER_CAPABILITIES"}}};
  return api;
}

}  // namespace cc
