// One case on its way through a trial: one API, with one value of each axis. TrialRun takes all the
// cases through each step together, so that they can be compared and timed in turn.
#pragma once

#include "harness/execute/batch_scheduler.hpp"
#include "harness/execute/trial.hpp"
#include "harness/tune/tuner.hpp"
#include "harness/verify/verify.hpp"

namespace cc {

/// The row's name and what else is known before anything runs.
Row blank_row(const Trial& trial, const Case& which);

/// What a trial settles of the size of its work, for all of its cases.
struct Sizing {
  DeviceScale scale;
  Params grown;
};

/// One case on its way through a trial. Its steps are called in order, and any may throw.
class CaseRun {
public:
  CaseRun(const Trial& trial, const Case& which, DeviceSession& session, Contents& contents);

  /// The host's time for one iteration of the untuned job.
  Seconds try_size(const Sizing& sizing);
  void tune(const Sizing& sizing, const RunOptions& options, const CandidateListener& hear);
  /// Builds the tuned job.
  void build(const Sizing& sizing);
  /// Runs one iteration from its initial contents, and sees what that did.
  /// Throws Error if it did nothing.
  void verify(const Path& dump);
  /// Chooses the timer, and calibrates.
  void warm_up(Seconds sample_time, std::optional<std::size_t> iterations);
  /// With `iterations`, a sample has that many rather than lasting `sample_time`.
  void calibrate(Seconds sample_time, std::optional<std::size_t> iterations);
  /// Has the driver build the same programs again. They may land elsewhere in memory.
  void rebuild();
  Elapsed sample();
  /// One reading of the GPU's clock after each sample, where NVML gives it.
  const std::vector<double>& clocks_mhz() const { return clocks_; }
  /// Chooses the row's timer and gives it these samples, which are all that have been taken.
  void take(const std::vector<Elapsed>& samples);
  /// Gives the row its rates.
  void conclude();
  /// Keeps the device busy for half a second more, if it has a counter.
  void measure_energy();

  /// Whether the device's timer or the host's gives the times.
  bool is_device_timed() const { return row_.timer == Clock::device; }
  Job job_at(const Sizing& sizing, const Params& tuned) const;

  Row& row() { return row_; }
  LoadedJob& loaded() { return loaded_; }
  Verification& verdict() { return verdict_; }

private:
  void require_buildable(const Job& job);
  Params params_of(const Workload& workload, const Sizing& sizing, Params tuned) const;
  /// Returns what had to differ from the defaults.
  Params load_untuned(const Sizing& sizing);
  void observe_activity();
  void describe_programs();

  const Trial* trial_;
  const Case* case_;
  const Workload* workload_;
  Row row_;
  LoadedJob loaded_;
  std::unique_ptr<BatchScheduler> scheduler_;
  Verification verdict_;
  std::size_t non_finite_ = 0;
  std::vector<double> clocks_;
};

}  // namespace cc
