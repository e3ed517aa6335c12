// Guesses a workload for a shader that comes with no workload file. The guess is the text of an
// ordinary workload file: `compare init` prints it, and a run parses it like any other.
#pragma once

#include <string>
#include <vector>

#include "compiler/shader.hpp"
#include "harness/workload/workload.hpp"

namespace cc {

struct Guess {
  std::string text;  ///< A commented workload file.
  std::vector<std::string> assumptions;
  Growth growth;
};

struct LoneShader {
  std::shared_ptr<const Shader> shader;
  Path spelling;  ///< As the workload is to name it.
};

/// A workload for shaders that came with none: a pass for each, with their resources joined by
/// name. It has the `options` written into it.
Guess guess_workload(const std::vector<LoneShader>& shaders, const ShaderOptions& options = {});

inline ShaderRequest request_for(const Path& file, const ShaderOptions& options) {
  return {.files = options.linked({file}),
          .include_dirs = options.include_dirs,
          .defines = options.defines,
          .entry = options.entry};
}

}  // namespace cc
