// The result of compiling a shader. OpenGL starts from its source, Vulkan from its SPIR-V, and
// OpenCL from a translation of that SPIR-V.
#pragma once

#include "compiler/front/leniency.hpp"
#include "compiler/interface/interface.hpp"
#include "compiler/spirv/spirv.hpp"
#include "support/stopwatch.hpp"

namespace cc {

/// A shader in the forms that the back ends start from.
struct Shader {
  Source source;  ///< Without units if it came as SPIR-V.
  Flavour flavour = Flavour::opengl;
  Spirv spirv;  ///< Specialised, each resource at its slot in set 0; Vulkan's, but for rectangles.
  Spirv spirv_with_printf;  ///< The same with its calls of debugPrintfEXT. Empty if it has none.
  Interface interface;
  bool lacks_local_size = false;  ///< Its source declares none, so the host is expected to.
  std::string entry_point;
  std::vector<Diagnostic> leniencies;
  Seconds compile_time{};
};

}  // namespace cc
