#pragma once

#include "harness/verify/verify.hpp"

namespace cc {

/// A sentence for each thing in the job that is known to make outputs differ.
std::vector<std::string> mismatch_hints(const LoadedJob& loaded, const Verification& verdict);

}  // namespace cc
