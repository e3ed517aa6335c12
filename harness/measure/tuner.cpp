#include "harness/measure/tuner.hpp"

#include <fmt/format.h>

#include "harness/measure/check.hpp"
#include "harness/measure/clocks.hpp"
#include "harness/measure/pacer.hpp"
#include "harness/measure/timer.hpp"
#include "harness/measure/verify.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace cc {
namespace {

/// A smaller gain is as likely to be noise.
constexpr double worthwhile = 0.997;

class Search {
public:
  Search(Rig& rig, const std::function<Job(const Params&)>& job_at)
      : rig_(&rig), job_at_(&job_at) {}

  /// Returns whether the candidate is now the best.
  bool consider(const Params& candidate) {
    if (!tried_.insert(candidate).second) return false;
    try {
      rig_->load((*job_at_)(candidate));
      const double score = time_per_work();
      if (score >= best_score_ * worthwhile) return false;
      if (const std::string complaint = check(); !complaint.empty()) {
        result_.warnings.push_back(
            fmt::format("The tuner dropped {}: {}.", format_params(candidate), complaint));
        return false;
      }
      best_score_ = score;
      result_.values = candidate;
      result_.usable = true;
      return true;
    } catch (const InputError&) {
      // The workload rules the combination out, as with #error.
      return false;
    } catch (const Unsupported&) {
      return false;
    }
  }

  Tuned& result() { return result_; }

private:
  double time_per_work() {
    rig_->fill();
    Pacer pacer(*rig_);
    raise_clock(rig_->station());
    pacer.calibrate(Seconds(0.004));
    const bool device_timed = timer_fault(rig_->station()).empty() && !rig_->job().wait_each;
    const Work& work = rig_->job().work;
    const double amount = work.flops.value_or(work.bytes.value_or(1));
    double least = HUGE_VAL;
    for (int sample = 0; sample < 3 && (sample == 0 || least < 1.2 * best_score_); ++sample) {
      const Elapsed elapsed = pacer.sample();
      least = std::min(least, (device_timed ? elapsed.device : elapsed.host).count() / amount);
    }
    return least;
  }

  /// Where there is no reference, candidates must agree with the first that ran.
  std::string check() {
    // With a reference, the first needs no check here: if it wins, the measuring checks it.
    if (!result_.usable && rig_->job().workload->reference != nullptr) return "";
    rig_->restore();
    Pacer(*rig_).iterate();
    Verdict verdict = verify(*rig_);
    if (!verdict.complaint.empty()) return verdict.complaint;
    if (!result_.usable) baseline_ = std::move(verdict.outputs);
    for (const auto& [name, found] : result_.usable ? verdict.outputs : Outputs{}) {
      const Resource& resource = rig_->job().resource(name);
      if (baseline_[name].size() != found.size()) continue;
      if (const auto difference = find_difference(resource, baseline_[name], found))
        return describe(resource, *difference, "the first candidate's");
    }
    return "";
  }

  using Outputs = std::map<std::string, Bytes>;

  Rig* rig_;
  const std::function<Job(const Params&)>* job_at_;
  std::set<Params> tried_;
  Outputs baseline_;
  double best_score_ = HUGE_VAL;
  Tuned result_;
};

}  // namespace

Tuned tune(Rig& rig, const std::vector<Tunable>& tunables,
           const std::function<Job(const Params&)>& job_at, Seconds budget) {
  Search search(rig, job_at);
  Params& best = search.result().values;
  for (const Tunable& tunable : tunables) best[tunable.name] = tunable.candidates.front();
  search.consider(Params(best));
  const Stopwatch stopwatch;
  for (bool improved = true; improved;) {
    improved = false;
    for (const Tunable& tunable : tunables) {
      for (const double value : tunable.candidates) {
        Params candidate = best;
        candidate[tunable.name] = value;
        if (stopwatch.elapsed() < budget && search.consider(candidate)) improved = true;
      }
    }
  }
  return search.result();
}

}  // namespace cc
