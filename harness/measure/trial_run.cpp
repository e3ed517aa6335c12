#include "harness/measure/trial_run.hpp"

#include "harness/measure/time_passes.hpp"
#include "harness/verify/cross_check.hpp"
#include "harness/verify/mismatch_hints.hpp"
#include "support/error.hpp"

namespace cc {
namespace {

struct Effort {
  std::size_t samples;
  Seconds sample_time;
};

Effort effort_for(const Trial& trial, const RunOptions& options) {
  Effort effort{.samples = 15, .sample_time = Seconds(0.02)};
  if (trial.point.in_sweep) effort = {.samples = 7, .sample_time = Seconds(0.008)};
  if (trial.point.quick) effort = {.samples = 5, .sample_time = Seconds(0.005)};
  effort.samples = options.samples.value_or(effort.samples);
  if (options.sample_time)
    effort.sample_time =
        options.samples ? *options.sample_time : *options.sample_time / effort.samples;
  return effort;
}

/// Whether the size of the work hangs on a peak that is not known.
bool needs_growing(const Trial& trial) {
  const Workload& workload = *trial.workload;
  DeviceScale faster;
  faster.gflops *= 1024;
  Params small = params_at(workload, trial.point, {});
  Params large = params_at(workload, trial.point, faster);
  small.erase("device_gflops");
  large.erase("device_gflops");
  return !trial.device->figure(name_of(workload.cost.precision)) && small != large;
}

/// One trial from start to end. A case that goes wrong leaves it, and the rest carry on.
class TrialRun {
public:
  TrialRun(SessionPool& pool, const Trial& trial, const RunOptions& options,
           const CaseListener& listener)
      : pool_(&pool),
        trial_(&trial),
        options_(&options),
        listener_(&listener),
        effort_(effort_for(trial, options)) {}

  void run() {
    for (std::size_t index = 0; index < trial_->cases.size(); ++index) {
      const Case& which = trial_->cases[index];
      attempt(index, Stage::starting, [&] {
        if (!which.failure.empty()) throw Error("{}", which.failure);
        running_[index] = std::make_unique<CaseRun>(
            *trial_, which, pool_->session(*trial_, *which.backend), pool_->contents());
      });
    }
    DeviceScale scale = scale_for(*trial_->workload, *trial_->device);
    bool grown = !needs_growing(*trial_);
    each(Stage::sizing, [&](CaseRun& run) {
      if (!grown) run.grow(scale);
      grown = true;
    });
    each(Stage::tuning, [&](CaseRun& run) { run.tune(scale, options_->tuning); });
    each(Stage::verifying, [&](CaseRun& run) { run.verify(scale, options_->dump); });
    judge();
    each(Stage::warming_up, [&](CaseRun& run) { run.warm_up(effort_.sample_time); });
    measure();
    if (options_->time_passes) measure_parts();
    for (const auto& [index, run] : running_) listener_->deliver(index, run->row());
  }

private:
  void retire(std::size_t index, Status status, const std::string& reason) {
    Row row = blank_row(*trial_, trial_->cases[index]);
    if (running_[index]) {
      const Row& known = running_[index]->row();
      std::tie(row.params, row.axes, row.tuned, row.route, row.warnings, row.checked_against) =
          std::tie(known.params, known.axes, known.tuned, known.route, known.warnings,
                   known.checked_against);
    }
    row.status = status;
    row.reason = reason;
    listener_->deliver(index, row);
    retired_.push_back(std::move(running_.extract(index).mapped()));
  }

  void attempt(std::size_t index, Stage stage, const std::function<void()>& work) {
    if (lost_) return;
    listener_->announce(index, stage);
    try {
      work();
    } catch (const Unsupported& error) {
      retire(index, Status::unsupported, error.what());
    } catch (const DeviceLost& error) {
      retire(index, Status::failed, error.what());
      lost_ = std::current_exception();
    } catch (const std::bad_alloc&) {
      retire(index, Status::failed, "the host ran out of memory");
    } catch (const std::exception& error) {
      retire(index, Status::failed, error.what());
    }
  }

  std::vector<std::size_t> remaining() const {
    if (lost_) std::rethrow_exception(lost_);
    std::vector<std::size_t> indices;
    indices.reserve(running_.size());
    for (const auto& [index, run] : running_) indices.push_back(index);
    return indices;
  }

  void each(Stage stage, const std::function<void(CaseRun&)>& work) {
    for (const std::size_t index : remaining())
      attempt(index, stage, [&] { work(*running_.at(index)); });
    remaining();
  }

  void judge() {
    if (running_.empty()) return;
    std::vector<Ballot> ballots;
    ballots.reserve(running_.size());
    for (const auto& [index, run] : running_)
      ballots.push_back({.api = run->row().api, .verdict = &run->verdict()});
    cross_check(running_.begin()->second->loaded().job().resources, ballots);
    for (const std::size_t index : remaining()) {
      const Verification verdict = std::move(running_[index]->verdict());
      Row& row = running_[index]->row();
      row.checked_against = verdict.against;
      row.warnings.insert(row.warnings.end(), verdict.warnings.begin(), verdict.warnings.end());
      if (verdict.complaint.empty()) continue;
      for (const std::string& hint : mismatch_hints(running_[index]->loaded(), verdict))
        row.warnings.push_back(hint);
      retire(index, Status::wrong, verdict.complaint);
    }
  }

  Sampler sampler(std::size_t index, const std::function<Elapsed()>& take) {
    return [=, this] {
      std::optional<Elapsed> elapsed;
      if (running_.contains(index)) attempt(index, Stage::timing, [&] { elapsed = take(); });
      return elapsed;
    };
  }

  void measure() {
    const std::vector<std::size_t> indices = remaining();
    std::vector<Sampler> samplers;
    samplers.reserve(indices.size());
    for (const std::size_t index : indices)
      samplers.push_back(sampler(index, [=, this] { return running_.at(index)->sample(); }));
    const auto samples = take_samples(samplers, effort_.samples);
    for (std::size_t i = 0; i < indices.size(); ++i) {
      if (running_.contains(indices[i]))
        attempt(indices[i], Stage::timing, [&] { running_.at(indices[i])->conclude(samples[i]); });
    }
    remaining();
  }

  void measure_parts() {
    std::vector<Sampler> samplers;
    std::vector<std::pair<const CaseRun*, std::vector<double>*>> owners;
    for (const std::size_t index : remaining()) {
      attempt(index, Stage::timing, [&] {
        for (const auto& [take, into] : time_passes(*running_.at(index), effort_.sample_time)) {
          samplers.push_back(sampler(index, take));
          owners.emplace_back(running_.at(index).get(), into);
        }
      });
    }
    const auto samples = take_samples(samplers, effort_.samples);
    for (std::size_t i = 0; i < owners.size(); ++i) {
      const auto& [run, into] = owners[i];
      for (const Elapsed& sample : samples[i])
        into->push_back((run->is_device_timed() ? sample.device : sample.host).count() * 1e9);
    }
    remaining();
  }

  SessionPool* pool_;
  const Trial* trial_;
  const RunOptions* options_;
  const CaseListener* listener_;
  Effort effort_;

  std::map<std::size_t, std::unique_ptr<CaseRun>> running_;
  std::vector<std::unique_ptr<CaseRun>> retired_;  ///< Samplers may still refer to them.
  std::exception_ptr lost_;  ///< Held back, since nothing may be thrown through a fixture.
};

}  // namespace

void run_trial(SessionPool& pool, const Trial& trial, const RunOptions& options,
               const CaseListener& listener) {
  pool.contents().recycle();
  TrialRun(pool, trial, options, listener).run();
}

}  // namespace cc
