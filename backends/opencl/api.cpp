#include "backends/opencl/api.hpp"

namespace cc {

const Api& opencl_api() {
  static const Api api{
      .name = "opencl",
      .title = "OpenCL",
      .axes = {{.axis = &axis_of(SpirvOpt{})}},
      .accuracy_bounds = {{"division", "nothing for native_divide (2.5 ULP for /)"},
                          {"sqrt", "nothing for native_sqrt (3 ULP for sqrt)"},
                          {"sin", "nothing for native_sin (4 ULP for sin)"},
                          {"exp", "nothing for native_exp (3 ULP for exp)"}}};
  return api;
}

}  // namespace cc
