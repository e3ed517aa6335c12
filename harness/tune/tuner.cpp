#include "harness/tune/tuner.hpp"

#include <fmt/format.h>

#include <utility>

#include "harness/execute/batch_scheduler.hpp"
#include "harness/execute/gpu_clock.hpp"
#include "harness/execute/timer_test.hpp"
#include "harness/verify/activity.hpp"
#include "harness/verify/verify.hpp"
#include "support/error.hpp"
#include "support/os/files.hpp"
#include "support/text.hpp"

namespace cc {
namespace {

/// A smaller gain is as likely to be noise.
constexpr double worthwhile = 0.997;

class Tuner {
public:
  Tuner(LoadedJob& loaded, const TuningRequest& request) : loaded_(&loaded), request_(&request) {}

  Tuned run() {
    for (const Tunable& tunable : request_->tunables)
      result_.values[tunable.name] = tunable.candidates.front();
    const Params defaults = result_.values;
    consider(defaults);
    stopwatch_ = {};
    Params first = defaults;
    for (auto& [name, value] : first) {
      if (request_->first.contains(name)) value = request_->first.at(name);
    }
    consider(first);
    // An exhaustive search starts with this too, since it is the best use of a budget that runs
    // out.
    while (vary_each()) {
    }
    if (request_->search.exhaustive) try_all(defaults, request_->tunables);
    if (is_listing() && result_.was_cut_short)
      result_.warnings.emplace_back(
          "The budget was spent before the search was over. A larger --budget tries more.");
    return result_;
  }

private:
  bool is_listing() const { return request_->is_listing; }

  void report(const Candidate& candidate) const {
    if (is_listing() || result_.usable) request_->hear(candidate);
  }

  /// Returns whether that improved on the best.
  bool vary_each() {
    bool improved = false;
    for (const Tunable& tunable : request_->tunables) {
      for (const double value : tunable.candidates) {
        Params values = result_.values;
        values[tunable.name] = value;
        improved = consider(values) || improved;
      }
    }
    return improved;
  }

  void try_all(Params values, std::span<const Tunable> free) {
    if (free.empty()) consider(values);
    if (free.empty() || result_.was_cut_short) return;
    for (const double value : free.front().candidates) {
      values[free.front().name] = value;
      try_all(values, free.subspan(1));
    }
  }

  /// Returns whether the candidate is now the best.
  bool consider(const Params& values) {
    if (tried_.contains(values)) return false;
    const auto known = std::ranges::find(request_->known, values, &Candidate::values);
    const bool is_known = known != request_->known.end();
    if (!is_known && !tried_.empty() &&
        stopwatch_.elapsed() >= request_->search.budget.value_or(Seconds::max())) {
      result_.was_cut_short = true;
      return false;
    }
    tried_.insert(values);
    // The others are compared with the outputs of the first that works, so that one runs again.
    const Candidate candidate =
        is_known && (result_.usable || !known->rejection.empty()) ? *known : attempt(values);
    if (!candidate.rejection.empty() || !is_better(candidate)) return false;
    best_score_ = candidate.score();
    result_.values = values;
    result_.usable = true;
    return true;
  }

  bool is_better(const Candidate& candidate) const {
    return candidate.score() < best_score_ * (is_listing() ? 1 : worthwhile);
  }

  Candidate attempt(const Params& values) {
    Candidate candidate{.values = values};
    report(candidate);
    try {
      loaded_->load(request_->job_at(values));
      if (!std::exchange(has_settled_, true)) {
        loaded_->restore();
        BatchScheduler(*loaded_).iterate();
        loaded_->restored = unsteady_state(*loaded_);
      }
      time(candidate);
      if (is_listing() || is_better(candidate)) candidate.rejection = check();
      if (!is_listing() && !candidate.rejection.empty())
        result_.warnings.push_back(dropped_warning(candidate));
    } catch (const InputError& error) {
      // The workload rules the combination out, as with #error. Later lines follow from the first.
      candidate.rejection = split(error.what(), '\n').front();
    } catch (const Unsupported& error) {
      candidate.rejection = error.what();
    }
    if (!candidate.rejection.empty()) candidate.time.reset();
    report(candidate);
    return candidate;
  }

  void time(Candidate& candidate) {
    loaded_->fill();
    BatchScheduler scheduler(*loaded_);
    raise_clock(loaded_->session());
    scheduler.calibrate(Seconds(0.004));
    const bool device_timed = timer_fault(loaded_->session()).empty() && !loaded_->job().wait_each;
    const Work& work = loaded_->job().work;
    candidate.work = work.items.value_or(work.flops.value_or(work.bytes.value_or(1)));
    for (int sample = 0; sample < (is_listing() ? 7 : 3); ++sample) {
      const Elapsed elapsed = scheduler.sample();
      candidate.time = std::min(candidate.time.value_or(HUGE_VAL),
                                1e9 * (device_timed ? elapsed.device : elapsed.host).count());
      if (!is_listing() && candidate.score() >= 1.2 * best_score_) return;
    }
  }

  /// Where there is no reference, candidates must agree with the first that ran.
  std::string check() {
    // With a reference, the first needs no check here: if it wins, the measuring checks it.
    if (!is_listing() && !result_.usable && loaded_->job().workload->has_reference()) return "";
    loaded_->restore();
    BatchScheduler(*loaded_).iterate();
    Verification verdict = verify(*loaded_);
    if (!verdict.complaint.empty()) return verdict.complaint;
    if (!result_.usable) {
      baseline_ = std::move(verdict.outputs);
      return "";
    }
    bool has_evidence = verdict.against != CheckedAgainst::nothing;
    for (const auto& [name, found] : verdict.outputs) {
      if (baseline_[name].size() != found.size())
        return fmt::format(
            "'{}' has another size than the first candidate's, so they cannot be compared; if it "
            "is only scratch, give it check = \"none\"",
            name);
      const Resource& resource = loaded_->job().resource(name);
      if (const auto difference = find_difference(resource, baseline_[name], found)) {
        if (excuse_by_order(verdict, resource)) continue;
        return describe(resource, *difference, "the first candidate's");
      }
      has_evidence =
          has_evidence || (!verdict.vacuous.contains(name) && !verdict.unchanged.contains(name));
    }
    return has_evidence ? "" : "it has no output that could be compared with the first candidate's";
  }

  using Outputs = std::map<std::string, Bytes>;

  LoadedJob* loaded_;
  const TuningRequest* request_;
  Stopwatch stopwatch_;
  std::set<Params> tried_;
  bool has_settled_ = false;  ///< What must be restored between iterations is known.
  Outputs baseline_;
  double best_score_ = HUGE_VAL;
  Tuned result_;
};

}  // namespace

Params first_supported(const std::vector<Tunable>& tunables,
                       const std::function<void(const Params&)>& attempt) {
  const auto works = [&](const Params& values) {
    try {
      attempt(values);
      return true;
    } catch (const InputError&) {
      return false;
    } catch (const Unsupported&) {
      return false;
    }
  };
  try {
    attempt({});
    return {};
  } catch (const Unsupported&) {
    for (const Tunable& tunable : tunables) {
      for (const double value : std::span(tunable.candidates).subspan(1)) {
        if (works({{tunable.name, value}})) return {{tunable.name, value}};
      }
    }
    throw;
  }
}

Seconds tuning_budget(const Workload& workload, const PhysicalDevice& device) {
  // The built-in workloads list Hopper's best values first, so a short search finds them there.
  // Another device's best values may be anywhere in the lists.
  const bool needs_longer = is_built_in(workload.file) && device.architecture_code != "sm_90";
  return Seconds(workload.tune_seconds + (needs_longer ? 2 : 0));
}

std::string dropped_warning(const Candidate& candidate) {
  return fmt::format("The tuner dropped {}: {}.", format_params(candidate.values),
                     candidate.rejection);
}

Tuned tune(LoadedJob& loaded, const TuningRequest& request) { return Tuner(loaded, request).run(); }

}  // namespace cc
