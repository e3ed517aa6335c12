// Finds out why a pass is slower on one API than on another. It makes safe rewrites of the shader's
// suspect lines, and runs them on the slower API as `compare ab` would. So each is verified against
// the original's outputs, and its gain is measured and not estimated.
#pragma once

#include "harness/explain/trial_profile.hpp"
#include "harness/isolate/supervisor.hpp"
#include "harness/results/comparison.hpp"

namespace cc {

struct TriedRewrite {
  SourceLocation location;
  std::string change;  ///< As Rewrite has it.
  /// From the original to the rewrite. It is absent unless the rewrite gave the same outputs.
  std::optional<Change> speed;
  // The pass's times in nanoseconds, both from the same run:
  double original_time = 0;
  double time = 0;

  bool helps() const { return speed && speed->kind == Change::Kind::faster; }
};

struct ApiGap {
  std::string pass;
  std::string slow_api;
  std::string fast_api;
  double slow_time = 0;
  double fast_time = 0;
  std::vector<TriedRewrite> rewrites;  ///< Those that help most come first.
  std::string why_untried;             ///< If there are none.
};

/// The passes whose times differ by over 10% between the rows, those that lose most time first.
std::vector<ApiGap> find_api_gaps(const Job& job, const Rows& rows);

/// Tries rewrites for the largest gaps. The rows are parallel to the trial's cases.
void try_rewrites(std::vector<ApiGap>& gaps, const Isolation& isolation, const Trial& trial,
                  const Rows& rows, const Job& job, const TrialProfile& profile, RunOptions options,
                  const TrialListener& listener);

}  // namespace cc
