// Finds shaders that assume one subgroup size. The interpreter runs the job again with each size
// that GPUs have, and compares the outputs and findings.
#pragma once

#include "harness/check/interpreted_job.hpp"

namespace cc {

/// The first is the one that every job is run with.
inline constexpr std::array<std::uint32_t, 6> subgroup_sizes = {32, 64, 16, 8, 4, 128};

/// Runs a job that has just given `usual` with the other sizes. Whatever changes with the size
/// becomes one finding, in place of those among `usual`'s that only some sizes have.
void compare_subgroup_sizes(InterpretedJob& job, GroupSchedule& schedule, Interpretation& usual);

}  // namespace cc
