// Static checks for things that work on one API or device and may fail on another, such as
// colliding bindings or sizes above the guaranteed limits. `port` lists them as portability
// warnings.
#pragma once

#include "harness/job/job.hpp"

namespace cc {

/// What may go wrong on another API or device, found without running anything. docs/porting.md
/// lists the kinds.
std::vector<Diagnostic> find_hazards(const Job& job);

}  // namespace cc
