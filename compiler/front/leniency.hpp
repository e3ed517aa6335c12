// Real shaders often contain GLSL that drivers accept and glslang rejects. Each such construct is a
// "leniency". This file fixes them one at a time, guided by glslang's errors, and records each so
// that the user is warned.
#pragma once

#include "compiler/front/source.hpp"

namespace cc {

/// Describes something that drivers accept, and that the specification or glslang does not.
inline Diagnostic leniency(SourceLocation location, std::string message, std::string fix = "") {
  return {.kind = "leniency",
          .location = std::move(location),
          .message = std::move(message),
          .fix = std::move(fix)};
}

/// Rewrites what the first error in glslang's `log` is about, if that is a leniency, and notes it.
/// Lines keep their numbers. Returns whether it changed anything.
bool fix_leniency(Source& source, const std::string& log, std::vector<Diagnostic>& found);

}  // namespace cc
