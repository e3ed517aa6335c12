// Decides how much work goes into each submission. Desktop watchdogs reset a GPU after about 2 s,
// so work starts at one dispatch and grows only as it proves to be quick.
#pragma once

#include "harness/execute/loaded_job.hpp"

namespace cc {

/// Cuts a run of a job's commands into submissions that are short enough for a desktop's watchdog
/// and samples that are long enough for its timer.
class BatchScheduler {
public:
  explicit BatchScheduler(LoadedJob& loaded);

  /// Runs one iteration. The first starts with a single command and grows.
  Elapsed iterate();

  /// Warms up, doubling the iterations in a sample until one takes about `target`.
  void calibrate(Seconds target);

  /// Puts that many in a sample, however long they take.
  void set_iterations(std::size_t iterations) { iterations_ = iterations; }

  /// The times of one iteration, averaged over a sample.
  Elapsed sample();

  /// Runs about as much as one submission holds, and returns how many iterations that is.
  std::size_t keep_busy();

  std::size_t iterations() const { return iterations_; }
  /// How many of a sample's iterations go in one submission; below 1 if an iteration is sliced.
  double iterations_per_batch() const {
    return static_cast<double>(std::min(iterations_, together())) /
           static_cast<double>(slices_.size());
  }

private:
  Elapsed run(std::size_t iterations);
  std::size_t together() const;

  LoadedJob* loaded_;
  std::size_t count_;
  std::size_t most_commands_;  ///< In one batch.
  std::vector<Batch> slices_;  ///< One iteration.
  Seconds iteration_time_{};
  std::size_t iterations_ = 1;
};

/// No submission is planned to take longer.
inline constexpr Seconds longest_batch{0.2};

}  // namespace cc
