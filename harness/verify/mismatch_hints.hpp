// Suggests why an output differs. Each hint needs evidence, from the difference itself, from the
// shader, from a second run or from the interpreter.
#pragma once

#include "harness/verify/verify.hpp"

namespace cc {

/// For a case with a mismatch: the size of an error in floats beside what its API permits, and a
/// sentence for each cause that something seen supports. It runs the job again.
/// `count_loop_iterations` gives the most that any invocation makes, and is called only if needed.
std::vector<std::string> mismatch_hints(LoadedJob& loaded, const Verification& verdict,
                                        const std::function<std::size_t()>& count_loop_iterations);

}  // namespace cc
