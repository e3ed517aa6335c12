#include "harness/measure/trial_run.hpp"

#include <fmt/ranges.h>

#include "harness/execute/gpu_clock.hpp"
#include "harness/measure/case_pairs.hpp"
#include "harness/measure/counted_rates.hpp"
#include "harness/measure/fixtures.hpp"
#include "harness/measure/time_passes.hpp"
#include "harness/results/comparison.hpp"
#include "harness/verify/mismatch_hints.hpp"
#include "harness/verify/previous_outputs.hpp"
#include "support/error.hpp"
#include "support/os/platform.hpp"
#include "support/text.hpp"

namespace cc {
namespace {

/// Samples that all fall within this time show only the dip with which throttling starts.
constexpr Seconds throttle_settling_time{1};

struct Effort {
  std::size_t samples;
  Seconds sample_time;
  Seconds patience;  ///< For more samples, while they leave a verdict open.
};

Effort effort_for(const Trial& trial, const RunOptions& options) {
  Effort effort{.samples = 15, .sample_time = Seconds(0.02), .patience = Seconds(3)};
  if (trial.point.in_sweep)
    effort = {.samples = 7, .sample_time = Seconds(0.008), .patience = Seconds(0.3)};
  if (trial.point.quick)
    effort = {.samples = 5, .sample_time = Seconds(0.005), .patience = Seconds(0.15)};
  if (options.brief)
    effort = {.samples = 7, .sample_time = Seconds(0.004), .patience = Seconds(0.2)};
  // A few can all fall on one side by chance, and a verdict on variants is acted upon.
  if (!trial.workload->variant.name.empty()) effort.samples = 15;
  if (options.samples) effort.patience = {};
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

/// Whether more samples might settle a verdict: on the variants if there are any, else on the APIs.
bool is_undecided(const std::vector<const Row*>& rows) {
  const std::vector<VariantPair> pairs = variant_pairs(rows);
  if (!pairs.empty())
    return std::ranges::any_of(pairs, [](const VariantPair& pair) {
      return pair.change && pair.change->kind == Change::Kind::too_noisy;
    });
  return std::ranges::any_of(rank(rows).others, [](const auto& other) {
    return other.second.kind == Change::Kind::too_noisy;
  });
}

/// The same for one case in every run of --watch. Later runs of a bare shader request the size that
/// the first one guessed, which the row's own name would show.
std::string watched_name(const Workload& workload, const Row& row) {
  Params point = row.requested.params;
  if (const auto& growth = workload.growth) point[growth->param] = row.params.at(growth->param);
  return fmt::format("{} {} {} {} {} {}", row.workload, row.device, row.api, row.variant,
                     format_params(point), row.requested.axes);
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
        effort_(effort_for(trial, options)),
        comparison_(trial, running_) {}

  void run() {
    for (std::size_t index = 0; index < trial_->cases.size(); ++index) {
      const Case& which = trial_->cases[index];
      attempt(index, Stage::starting, [&] {
        if (!which.failure.empty()) throw Error("{}", which.failure);
        running_[index] = std::make_unique<CaseRun>(
            *trial_, which, pool_->session(*trial_, *which.backend), pool_->contents());
      });
    }
    Sizing sizing{.scale = scale_for(*trial_->workload, *trial_->device)};
    if (needs_growing(*trial_)) find_speed(sizing);
    if (const auto& growth = trial_->workload->growth) grow(*growth, sizing);
    each(Stage::tuning, [&](CaseRun& run) {
      // The tuner compares its candidates' outputs too.
      if (options_->tuning != Tuning::none && !trial_->workload->tune.empty() &&
          !trial_->workload->has_reference())
        comparison_.learn_order(run, run.job_at(sizing, {}));
      run.tune(sizing, *options_, listener_->try_candidate);
    });
    each(Stage::compiling, [&](CaseRun& run) { run.build(sizing); });
    each(Stage::verifying, [&](CaseRun& run) { comparison_.learn_order(run, run.loaded().job()); });
    each(Stage::verifying, [&](CaseRun& run) { run.verify(options_->dump); });
    if (!options_->current_outputs.empty()) {
      each(Stage::verifying, [&](CaseRun& run) {
        compare_with_previous(run.loaded().job(), watched_name(*trial_->workload, run.row()),
                              options_->previous_outputs, options_->current_outputs, run.verdict());
      });
    }
    judge(sizing);
    // What one case must restore, all do, so that their times can be compared.
    std::set<std::string> restored;
    for (const auto& [index, run] : running_) restored.merge(run->loaded().restored);
    each(Stage::warming_up, [&](CaseRun& run) {
      run.loaded().restored = restored;
      run.warm_up(effort_.sample_time, options_->iterations);
    });
    measure();
    if (!trial_->workload->variant.name.empty()) confirm_verdicts();
    each(Stage::timing, [](CaseRun& run) { run.conclude(); });
    if (options_->time_passes) measure_parts();
    if (options_->energy && !trial_->point.quick && !trial_->point.in_sweep)
      each(Stage::timing, [](CaseRun& run) { run.measure_energy(); });
    CountedRates rates(*trial_->device);
    if (options_->counts_work) each(Stage::counting, [&](CaseRun& run) { rates.add_to(run); });
    for (const auto& [index, run] : running_) listener_->deliver(index, run->row());
  }

private:
  /// Raises the guess at a device whose peak is unknown, until the work can be timed well.
  void find_speed(Sizing& sizing) {
    bool found = false;
    each(Stage::sizing, [&](CaseRun& run) {
      for (int step = 0; !found && step < 10 && run.try_size(sizing) < Seconds(3e-3); ++step)
        sizing.scale.gflops *= 4;
      found = true;
    });
  }

  /// Stops where the next size might keep the slowest case too long, were its work to go up as the
  /// square of the size.
  void grow(const Growth& growth, Sizing& sizing) {
    if (trial_->point.requested.contains(growth.param)) return;
    const double full = params_at(*trial_->workload, trial_->point, sizing.scale).at(growth.param);
    double& size = sizing.grown[growth.param] = growth.smallest(full);
    for (bool brief = true; brief && size < full;) {
      each(Stage::sizing,
           [&](CaseRun& run) { brief = run.try_size(sizing) < Seconds(0.04) && brief; });
      if (brief) size *= growth.factor;
    }
  }

  void retire(std::size_t index, Status status, const std::string& reason) {
    Row row = blank_row(*trial_, trial_->cases[index]);
    if (running_[index]) {
      const Row& known = running_[index]->row();
      std::tie(row.params, row.axes, row.tuned, row.route, row.warnings, row.checked_against,
               row.disputed) = std::tie(known.params, known.axes, known.tuned, known.route,
                                        known.warnings, known.checked_against, known.disputed);
      row.symptom = known.symptom;
      row.first_difference = known.first_difference;
      row.capture_fault = known.capture_fault;
      row.unrelated_findings = known.unrelated_findings;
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
    } catch (const std::exception& error) {
      retire(index, Status::failed, message_of(error));
    } catch (...) {
      retire(index, Status::failed,
             "the workload's code threw an object that is not a std::exception");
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

  void judge(const Sizing& sizing) {
    comparison_.compare_outputs(sizing);
    for (const std::size_t index : remaining())
      attempt(index, Stage::verifying, [&] { record_verdict(index); });
    comparison_.finish();
  }

  /// Writes the verification into the case's row, and retires it unless it may be timed.
  void record_verdict(std::size_t index) {
    CaseRun& run = *running_.at(index);
    const Verification verdict = std::move(run.verdict());
    Row& row = run.row();
    row.checked_against = verdict.against;
    row.unchecked.assign(verdict.unchecked.begin(), verdict.unchecked.end());
    row.disputed = verdict.disputed;
    row.first_difference = verdict.first_difference;
    row.capture_fault = verdict.is_capture_at_fault;
    row.unrelated_findings = verdict.unrelated_findings;
    row.other_outputs = verdict.other_outputs;
    std::ranges::copy(verdict.warnings, std::back_inserter(row.warnings));
    if (verdict.is_capture_at_fault) {
      retire(index, Status::wrong, verdict.complaint);
    } else if (!verdict.complaint.empty()) {
      const auto count_loops = [&] {
        return comparison_.interpreter_for(run).most_loop_iterations();
      };
      std::ranges::copy(mismatch_hints(run.loaded(), verdict, count_loops),
                        std::back_inserter(row.warnings));
      if (!verdict.undecided.empty()) row.symptom = verdict.complaint;
      retire(index, Status::wrong,
             verdict.complaint + verdict.undecided +
                 (verdict.first_difference.empty() ? "" : ". " + verdict.first_difference));
    } else if (verdict.wrote_nothing && !verdict.unchanged.empty() &&
               verdict.against != CheckedAgainst::expect) {
      row.checked_against = CheckedAgainst::nothing;
      throw Error(
          "no output changed, so there is nothing to check or to time; check the uniforms, the "
          "inputs and the size of the dispatch");
    } else if (!verdict.poison_left.empty()) {
      throw Error("{}", verdict.poison_left);
    } else {
      share_memory(running_, run, verdict);
    }
  }

  Sampler sampler(std::size_t index, const std::function<Elapsed()>& take) {
    return [=, this] {
      std::optional<Elapsed> elapsed;
      if (running_.contains(index)) attempt(index, Stage::timing, [&] { elapsed = take(); });
      return elapsed;
    };
  }

  /// An own kernel may draw so much power that it lowers the clock for whatever runs between its
  /// samples. So it is timed after the cases that are compared with each other.
  void measure() {
    std::map<bool, std::vector<std::size_t>> by_own_kernel;
    for (const std::size_t index : remaining())
      by_own_kernel[running_.at(index)->row().is_own_kernel()].push_back(index);
    for (const auto& [is_own_kernel, indices] : by_own_kernel) measure_in_turns(indices);
  }

  void measure_in_turns(const std::vector<std::size_t>& indices) {
    std::vector<Sampler> samplers;
    samplers.reserve(indices.size());
    for (const std::size_t index : indices)
      samplers.push_back(sampler(index, [=, this] { return running_.at(index)->sample(); }));
    std::vector<std::vector<Elapsed>> samples(indices.size());
    const Stopwatch stopwatch;
    // Each look at the samples is another chance to mistake noise, so they double between looks.
    for (std::size_t taken = 0, more = effort_.samples; more != 0;) {
      const auto latest = take_samples(samplers, more);
      if (lost_) std::rethrow_exception(lost_);
      taken += more;
      std::vector<const Row*> rows;
      bool is_throttled = false;
      for (std::size_t i = 0; i < indices.size(); ++i) {
        if (!running_.contains(indices[i])) continue;
        std::ranges::copy(latest[i], std::back_inserter(samples[i]));
        running_.at(indices[i])->take(samples[i]);
        rows.push_back(&running_.at(indices[i])->row());
        is_throttled = is_throttled || is_throttling(running_.at(indices[i])->clocks_mhz());
      }
      const bool open =
          is_undecided(rows) || (is_throttled && stopwatch.elapsed() < throttle_settling_time);
      more =
          open && taken < 8 * effort_.samples && stopwatch.elapsed() < effort_.patience ? taken : 0;
    }
  }

  std::vector<VariantPair> pairs() const {
    std::vector<const Row*> rows;
    rows.reserve(running_.size());
    for (const auto& [index, run] : running_) rows.push_back(&run->row());
    return variant_pairs(rows);
  }

  /// Whether other programs compete for the cores that the times depend on. It warns if they do.
  bool notice_shared_cpu() {
    const bool is_on_host =
        trial_->device->is_cpu || std::ranges::any_of(running_, [](const auto& each) {
          return !each.second->is_device_timed();
        });
    if (!is_on_host || free_cpu_share() > 0.8 || free_cpu_share() > 0.8) return false;
    for (const auto& [index, run] : running_)
      add_once(run->row().warnings,
               "Other programs are using the CPU, which disturbs these times. A variant is called "
               "faster or slower only if that holds in four builds.");
    return true;
  }

  /// One build's samples cannot show the luck of that build: where its code lies, or how its
  /// threads fall in with those of another program. So a difference must repeat on freshly built
  /// programs.
  void confirm_verdicts() {
    const int rebuilds = notice_shared_cpu() ? 3 : 1;
    std::map<std::string, Change::Kind> claims;  // By the variant's case.
    for (const VariantPair& pair : pairs()) {
      if (pair.change && pair.change->is_difference())
        claims[pair.variant->name] = pair.change->kind;
    }
    if (claims.empty()) return;
    std::map<std::size_t, Row> first_rows;
    for (const auto& [index, run] : running_) first_rows[index] = run->row();
    std::set<std::string> refuted;
    for (int round = 0; round < rebuilds && refuted.size() < claims.size(); ++round) {
      each(Stage::timing, [&](CaseRun& run) {
        run.rebuild();
        run.calibrate(effort_.sample_time, options_->iterations);
      });
      measure();
      for (const auto& [first, variant, change] : pairs()) {
        const auto claim = claims.find(variant->name);
        if (claim != claims.end() && change_of(*first, *variant).kind != claim->second)
          refuted.insert(variant->name);
      }
    }
    // The rows keep the samples of the programs that were verified.
    for (const auto& [index, run] : running_) {
      run->row() = first_rows.at(index);
      run->row().unconfirmed = refuted.contains(run->row().name);
    }
  }

  void measure_parts() {
    std::vector<Sampler> samplers;
    std::vector<std::pair<const CaseRun*, std::vector<double>*>> owners;
    for (const std::size_t index : remaining()) {
      attempt(index, Stage::timing, [&] {
        for (const auto& [take, into] : time_passes(*running_.at(index))) {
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
    each(Stage::timing, [](CaseRun& run) {
      Row& row = run.row();
      for (const double barriers : row.parts.barriers)
        row.parts.without_barriers.push_back(std::max(row.time() - barriers, 0.0));
    });
  }

  SessionPool* pool_;
  const Trial* trial_;
  const RunOptions* options_;
  const CaseListener* listener_;
  Effort effort_;

  CaseRuns running_;
  OutputComparison comparison_;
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
