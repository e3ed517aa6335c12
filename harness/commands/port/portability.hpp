// Static checks for things that work on one API or device and may fail on another, such as
// colliding bindings or sizes above the guaranteed limits. `port` lists them as portability
// warnings.
#pragma once

#include "harness/job/job.hpp"

namespace cc {

struct Hazard {
  enum class Rule : std::uint8_t {
    push_index,
    layout,
    initialiser,
    binding,
    limit,
    barrier,
    leniency
  };

  Rule rule = Rule::limit;
  std::string where;
  std::string text;
  bool operator==(const Hazard&) const = default;
};

constexpr auto spellings(Hazard::Rule) {
  return std::array{"push-index", "layout",  "initialiser", "binding",
                    "limit",      "barrier", "leniency"};
}

/// What may go wrong on another API or device, found without running anything.
std::vector<Hazard> find_hazards(const Job& job);

}  // namespace cc
