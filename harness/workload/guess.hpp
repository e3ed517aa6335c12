#pragma once

#include <string>
#include <vector>

#include "compiler/shader.hpp"

namespace cc {

struct Guess {
  std::string text;  ///< A commented workload file.
  std::vector<std::string> assumptions;
};

/// A workload for a shader that came alone, which names the shader as `spelling`.
Guess guess_workload(const Shader& shader, const Path& spelling);

}  // namespace cc
