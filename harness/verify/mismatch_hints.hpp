#pragma once

#include "harness/verify/verify.hpp"

namespace cc {

/// For a case with a mismatch: the size of an error in reals beside what its API permits, and a
/// sentence for each cause that something seen supports. It runs the job again.
std::vector<std::string> mismatch_hints(LoadedJob& loaded, const Verification& verdict);

}  // namespace cc
