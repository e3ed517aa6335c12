// The loop behind --watch. It measures, waits for one of the workload's files to be saved, and
// measures again.
#pragma once

#include "harness/cli/context.hpp"

namespace cc {

using OpenWorkloads = std::function<std::vector<Workload>()>;

/// Runs, and runs again after each save, until it is interrupted.
int watch(Context& context, const OpenWorkloads& open);

}  // namespace cc
