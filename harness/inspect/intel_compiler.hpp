// Wraps Intel's offline compiler, ocloc, as a back end, so that `inspect` can compile for an Intel
// GPU that the machine lacks.
#pragma once

#include "backends/backend.hpp"
#include "harness/inspect/targets.hpp"

namespace cc {

/// Intel's offline compiler as an OpenCL with one device, which builds programs and runs nothing.
/// It is given `timeout` for each.
Backend intel_compiler(const CompilerTarget& target, Seconds timeout);

}  // namespace cc
