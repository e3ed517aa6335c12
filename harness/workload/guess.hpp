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

/// A workload for a shader that came alone, which names the shader as `spelling`.
Guess guess_workload(const Shader& shader, const Path& spelling);

}  // namespace cc
