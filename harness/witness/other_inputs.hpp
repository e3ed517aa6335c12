// Compares two variants of a bare shader on inputs that the usual guess leaves out. Guessed inputs
// are positive and guessed outputs start at zero, which hides a lost max(x, 0.0), or `+=` for `=`.
// This runs in the interpreter, since a negative input can make a shader loop for ever.
#pragma once

#include "compiler/shader_cache.hpp"
#include "harness/job/job.hpp"

namespace cc {

struct OtherInputsVerdict {
  std::string complaint;  ///< Empty unless the variants differ.
  std::vector<std::string> warnings;
};

/// `budget` is as GroupSchedule counts it.
OtherInputsVerdict compare_on_other_inputs(const Job& first, const Job& variant,
                                           ShaderCache& shaders, std::size_t budget);

}  // namespace cc
