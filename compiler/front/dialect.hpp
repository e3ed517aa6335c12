// Adapts a Source to one GLSL compiler, such as glslang or an OpenGL driver. They differ in the
// versions and extensions that they accept.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "compiler/front/source.hpp"

namespace cc {

/// What one compiler needs changed in a source.
struct Dialect {
  bool has_versions = true;
  int min_version = 0;
  int max_version = 1000;
  std::string preamble;
  /// The name under which this compiler offers an extension.
  std::function<std::string(const std::string&)> extension = [](const std::string& name) {
    return name;
  };
  /// Gives blocks whose layout the driver would choose the layout that they have in SPIR-V.
  bool standard_layouts = false;
  /// Writes out the length of a uniform array that only its initialiser, or a second declaration,
  /// gives.
  bool sized_uniforms = false;
};

/// The text of each unit, with line numbers that Source::locate understands.
std::vector<std::string> render(const Source& source, const Dialect& dialect);

}  // namespace cc
