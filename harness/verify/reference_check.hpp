// Verifies outputs against a CPU reference in C++, which built-in workloads and library users
// provide. It implements the Audit class of the installed header.
#pragma once

#include "harness/verify/verify.hpp"

namespace cc {

/// Compares what one iteration left on the device with the workload's CPU reference.
/// Throws Error if that checks nothing, or more than there is.
void compare_with_reference(LoadedJob& loaded, Verification& verdict);

}  // namespace cc
