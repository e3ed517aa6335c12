// Checks that an iteration does some work, and that the next one does the same work. Each function
// is for a job that has just run its first iteration, and may run more.
#pragma once

#include "harness/verify/verify.hpp"

namespace cc {

/// The storage that must be restored for later iterations to do the first one's work.
std::set<std::string> unsteady_state(LoadedJob& loaded);

/// The labels of the passes whose indirect dispatches all have no groups.
std::set<std::string> passes_with_no_groups(LoadedJob& loaded);

}  // namespace cc
