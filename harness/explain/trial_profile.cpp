#include "harness/explain/trial_profile.hpp"

#include "harness/results/code_figures.hpp"
#include "support/error.hpp"

namespace cc {

TrialProfile profile_trial(const Isolation& isolation, const Trial& trial, const Rows& rows,
                           const RunOptions& options) {
  TrialProfile profile{.gpu = gpu_model_for(*trial.device)};
  std::uint32_t& subgroup_size = profile.gpu.geometry.subgroup_size;
  const auto timed = std::ranges::find_if(rows, &Row::ok);
  Trial wanted = rows.empty() ? trial : as_run(trial, timed == rows.end() ? rows.front() : *timed);
  wanted.cases.clear();
  if (timed != rows.end()) {
    wanted.cases = {trial.cases.begin()[timed - rows.begin()]};
    if (const auto chosen = code_figures(timed->statistics).subgroup_size;
        chosen && !trial.device->is_cpu)
      subgroup_size = static_cast<std::uint32_t>(*chosen);
  }
  const Outcome outcome = IsolatedTask(isolation, ProfileTrial{.trial = wanted,
                                                               .options = options.device,
                                                               .subgroup_size = subgroup_size})
                              .wait(options.timeout, [&](const Message& message) {
                                profile.passes.push_back(std::get<PassProfile>(message));
                              });
  if (!outcome.failure.empty())
    throw Error("{} could not be profiled: {}", trial.workload->name, outcome.failure);
  return profile;
}

const std::vector<double>* pass_samples(const Row& row, const std::string& label) {
  const auto& passes = row.parts.passes;
  if (passes.contains(label)) return &passes.at(label);
  // A job of one pass is not taken apart.
  return passes.empty() ? &row.samples : nullptr;
}

}  // namespace cc
