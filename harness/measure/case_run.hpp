#pragma once

#include "harness/execute/batch_scheduler.hpp"
#include "harness/execute/trial.hpp"
#include "harness/verify/verify.hpp"

namespace cc {

/// The row's name and what else is known before anything runs.
Row blank_row(const Trial& trial, const Case& which);

/// One case on its way through a trial. Its steps are called in order, and any may throw.
class CaseRun {
public:
  CaseRun(const Trial& trial, const Case& which, DeviceSession& session, Contents& contents);

  /// Raises the guess at a device whose peak is unknown, until the work can be timed well.
  void grow(DeviceScale& scale);
  void tune(const DeviceScale& scale, Tuning tuning);
  /// Builds the tuned job and runs one iteration from its initial contents.
  void verify(const DeviceScale& scale, const Path& dump);
  void warm_up(Seconds sample_time);
  Elapsed sample();
  /// Gives the row its times and rates.
  void conclude(const std::vector<Elapsed>& samples);

  /// Whether the device's timer or the host's gives the times.
  bool is_device_timed() const { return row_.timer == Clock::device; }
  Row& row() { return row_; }
  LoadedJob& loaded() { return loaded_; }
  Verification& verdict() { return verdict_; }

private:
  Job job_at(const DeviceScale& scale, const Params& tuned) const;
  void describe_programs();

  const Trial* trial_;
  Row row_;
  LoadedJob loaded_;
  std::unique_ptr<BatchScheduler> scheduler_;
  Verification verdict_;
  std::size_t non_finite_ = 0;
  std::vector<double> clocks_;
};

}  // namespace cc
