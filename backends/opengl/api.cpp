#include "backends/opengl/api.hpp"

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

}  // namespace opengl

const Api& opengl_api() {
  using namespace opengl;
  static const Api api{
      .name = "opengl",
      .title = "OpenGL",
      .axes = {{.axis = &axis_of(SpirvOpt{}),
                .only_with = {{axis_of(ShaderForm{}).name, name_of(ShaderForm::spirv)}}},
               {.axis = &axis_of(ShaderForm{})},
               {.axis = &axis_of(Barriers{})},
               {.axis = &axis_of(Allocation{})},
               {.axis = &axis_of(CopyMethod{})},
               {.axis = &axis_of(ContextSource{})}},
      .accuracy_bounds = {{"division", "2.5 ULP"},
                          {"sqrt", "as 1 / inversesqrt, which has 2 ULP"},
                          {"sin", "nothing"},
                          {"exp", "3 + 2 |x| ULP"}}};
  return api;
}

}  // namespace cc
