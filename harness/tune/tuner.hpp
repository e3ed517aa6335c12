// Searches a workload's [tune] table for its fastest values on one API. The search is coordinate
// descent: it varies one tunable at a time until nothing improves.
#pragma once

#include <functional>

#include "harness/execute/loaded_job.hpp"
#include "harness/execute/trial.hpp"

namespace cc {

struct Tuned {
  Params values;
  std::vector<std::string> warnings;
  bool usable = false;  ///< Some candidate ran.
  bool was_cut_short = false;
};

/// Calls `attempt` with no values, and while that throws Unsupported, with each other candidate of
/// each tunable alone. Returns the values that it took, or throws what the defaults threw.
Params first_supported(const std::vector<Tunable>& tunables,
                       const std::function<void(const Params&)>& attempt);

/// Hears of each candidate twice: with its values alone as it starts, and with its outcome.
using CandidateListener = std::function<void(const Candidate&)>;

struct TuningRequest {
  std::vector<Tunable> tunables;
  Params first;  ///< With the other defaults, these values are the second candidate.
  std::function<Job(const Params&)> job_at;
  Search search;
  std::vector<Candidate> known;  ///< Tried by an earlier worker, and not to be run again.
  CandidateListener hear;
  /// Losers too are timed in full and verified. Otherwise `hear` is told only of those that follow
  /// one that works, since the failure of the first is the workload's own.
  bool is_listing = false;
};

/// The time that the tuner gets on one API in an ordinary run.
Seconds tuning_budget(const Workload& workload, const PhysicalDevice& device);

/// Tells of a rejected candidate where they are not listed.
std::string dropped_warning(const Candidate& candidate);

/// Searches from the defaults, which are always tried. A candidate is kept only if it is verified.
Tuned tune(LoadedJob& loaded, const TuningRequest& request);

}  // namespace cc
