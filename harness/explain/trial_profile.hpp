// Profiles a trial that has been timed, from the main process. The profile is made in a worker, at
// the size and the tuning that the rows ran with.
#pragma once

#include "harness/isolate/isolated_task.hpp"

namespace cc {

struct TrialProfile {
  GpuModel gpu;
  std::vector<PassProfile> passes;
};

/// The rows are parallel to the trial's cases, and there may be none. Throws Error if the worker
/// fails.
TrialProfile profile_trial(const Isolation& isolation, const Trial& trial, const Rows& rows,
                           const RunOptions& options);

/// The timing samples of one pass in a row that is ok. Null if it was not timed by itself.
const std::vector<double>* pass_samples(const Row& row, const std::string& label);

}  // namespace cc
