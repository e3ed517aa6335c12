#pragma once

#include "harness/measure/pacer.hpp"
#include "harness/measure/trial.hpp"
#include "harness/measure/verify.hpp"

namespace cc {

/// One case on its way through a trial. Its steps are called in order, and any may throw.
class Contender {
public:
  Contender(const Trial& trial, const Case& which, Station& station, Contents& contents);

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
  bool is_device_timed() const { return row_.timer == "device"; }
  Row& row() { return row_; }
  Rig& rig() { return rig_; }
  Verdict& verdict() { return verdict_; }

private:
  Job job_at(const DeviceScale& scale, const Params& tuned) const;
  void describe_programs();

  const Trial* trial_;
  Row row_;
  Rig rig_;
  std::unique_ptr<Pacer> pacer_;
  Verdict verdict_;
  std::size_t non_finite_ = 0;
  std::vector<double> clocks_;
};

}  // namespace cc
