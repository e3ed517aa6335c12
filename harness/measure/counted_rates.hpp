// Gives rows their rates from counted work, where the workload has no `[cost]`. Where it has one,
// this checks it against the count. It runs after all timing, and counts each job once for all
// APIs.
#pragma once

#include "harness/count/job_count.hpp"
#include "harness/measure/case_run.hpp"

namespace cc {

class CountedRates {
public:
  explicit CountedRates(const PhysicalDevice& device) : device_(&device) {}

  /// It may run the case's job again, and leaves its resources with any contents.
  void add_to(CaseRun& run);

private:
  /// The work, or else why it could not be counted.
  using Outcome = std::variant<CountedWork, std::string>;

  const PhysicalDevice* device_;
  std::map<std::pair<const Workload*, Params>, Outcome> outcomes_;
};

}  // namespace cc
