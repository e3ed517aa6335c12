// Everything that `compare profile` says, as data: the measured time of each pass, its counted
// profile, and the findings in order. profile_report.hpp only words it.
#pragma once

#include "harness/explain/api_gaps.hpp"

namespace cc {

struct RankedFinding {
  const PassProfile* pass = nullptr;
  const ProfileFinding* finding = nullptr;
  double frame_share = 0;  ///< Of the whole iteration's time.

  bool is_minor() const { return finding->share < major_share; }
};

struct ProfileStudy {
  const Workload* workload = nullptr;
  const PhysicalDevice* device = nullptr;
  Rows rows;  ///< One for each API.
  TrialProfile profile;
  std::vector<ApiGap> gaps;

  /// A row for each API that timed the pass, with the pass's own times and rates.
  Rows rows_of(const PassProfile& pass) const;
  /// The pass's share of an iteration on that row's API.
  double share_on(const Row& row, const PassProfile& pass) const;
  /// Its share on a GPU's first API that was timed, or else by the model.
  double share_of(const PassProfile& pass) const;
  /// The findings of all passes, with the largest share of the iteration's time first.
  std::vector<RankedFinding> findings() const;
};

ProfileStudy study_profile(const Isolation& isolation, const Trial& trial, RunOptions options,
                           ShaderCache& shaders, const TrialListener& listener);

}  // namespace cc
