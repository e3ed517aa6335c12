#include "harness/commands/profile/profile_study.hpp"

#include "harness/job/resolve.hpp"
#include "harness/measure/roofline.hpp"

namespace cc {

Rows ProfileStudy::rows_of(const PassProfile& pass) const {
  Rows own;
  for (const Row& row : rows) {
    const std::vector<double>* samples = row.ok() ? pass_samples(row, pass.label) : nullptr;
    if (samples == nullptr || samples->empty() || median(*samples) <= 0) continue;
    Row& part = own.emplace_back(Row{row, row, {}, {.timer = row.timer, .samples = *samples}});
    part.warnings.clear();
    if (pass.why_uncounted.empty()) compare_with_peak(part, pass.work, *device);
  }
  return own;
}

double ProfileStudy::share_on(const Row& row, const PassProfile& pass) const {
  const Row& whole = *std::ranges::find(rows, row.name, &Row::name);
  double all = 0;
  for (const auto& [label, samples] : whole.parts.passes) all += median(samples);
  return all == 0 ? 1 : median(whole.parts.passes.at(pass.label)) / all;
}

double ProfileStudy::share_of(const PassProfile& pass) const {
  // A CPU driver's times say nothing of how a GPU's would be shared.
  if (const Rows own = rows_of(pass); !own.empty() && !device->is_cpu)
    return share_on(own.front(), pass);
  double all = 1e-30;
  for (const PassProfile& each : profile.passes) all += each.estimated_time;
  return pass.estimated_time / all;
}

std::vector<RankedFinding> ProfileStudy::findings() const {
  std::vector<RankedFinding> all;
  for (const PassProfile& pass : profile.passes) {
    const double share = share_of(pass);
    for (const ProfileFinding& finding : pass.findings)
      all.push_back({.pass = &pass, .finding = &finding, .frame_share = finding.share * share});
  }
  std::ranges::stable_sort(all, std::greater{}, &RankedFinding::frame_share);
  return all;
}

ProfileStudy study_profile(const Isolation& isolation, const Trial& trial, RunOptions options,
                           ShaderCache& shaders, const TrialListener& listener) {
  const Workload& workload = *trial.workload;
  ProfileStudy study{.workload = &workload, .device = trial.device};
  options.time_passes = true;
  options.energy = options.counts_work = false;
  if (!trial.cases.empty())
    study.rows = run_trials(isolation, {.trials = {trial}, .options = options}, listener);
  listener.progress(workload.name, Stage::counting);
  study.profile = profile_trial(isolation, trial, study.rows, options);
  if (const auto timed = std::ranges::find_if(study.rows, &Row::ok); timed != study.rows.end()) {
    const Job job = resolve(
        workload,
        params_at(workload, as_run(trial, *timed).point, scale_for(workload, *trial.device)),
        shaders);
    study.gaps = find_api_gaps(job, study.rows);
    try_rewrites(study.gaps, isolation, trial, study.rows, job, study.profile, options, listener);
  }
  return study;
}

}  // namespace cc
