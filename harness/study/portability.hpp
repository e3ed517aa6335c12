#pragma once

#include "harness/workload/job.hpp"

namespace cc {

struct Hazard {
  /// "push-index", "layout", "initialiser", "binding", "limit" or "barrier".
  std::string rule;
  std::string where;
  std::string text;
  bool operator==(const Hazard&) const = default;
};

/// What may go wrong on another API or device, found without running anything.
std::vector<Hazard> find_hazards(const Job& job);

}  // namespace cc
