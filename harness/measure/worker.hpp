#pragma once

#include "harness/measure/station.hpp"
#include "harness/measure/trial.hpp"
#include "harness/workload/contents.hpp"

namespace cc {

/// How a worker keeps its supervisor informed. Cases go by their place in the trial.
struct Reporter {
  std::function<void(std::size_t, const std::string& step)> announce;
  std::function<void(std::size_t, const Row&)> deliver;
};

/// Runs trials in this process, keeping devices open between them.
class Worker {
public:
  explicit Worker(RunOptions options) : options_(std::move(options)) {}

  /// Delivers a row for each of the `wanted` cases. After DeviceLost it delivers that case's row
  /// and throws, and the process must not use a device again.
  void run(const Trial& trial, const std::vector<std::size_t>& wanted, const Reporter& reporter);

  /// Opens the device if need be.
  Station& station(const Trial& trial, const Backend& backend);

  const RunOptions& options() const { return options_; }
  Contents& contents() { return contents_; }

private:
  RunOptions options_;
  Contents contents_;
  std::map<const Backend*, std::unique_ptr<Station>> stations_;
};

}  // namespace cc
