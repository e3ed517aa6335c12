// Splits the time of an iteration for `port` and `profile`: the time of each pass, and what the
// barriers cost.
#pragma once

#include "harness/measure/case_run.hpp"

namespace cc {

/// Takes samples of one part of an iteration, which belong in `samples`.
struct PartSampler {
  std::function<Elapsed()> take;
  std::vector<double>* samples = nullptr;
};

/// One for each pass, and one for the barriers, each with its place in the case's
/// row. Also writes each barrier into that row.
std::vector<PartSampler> time_passes(CaseRun& run);

}  // namespace cc
