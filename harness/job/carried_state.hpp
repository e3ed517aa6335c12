// Finds the state that one iteration leaves for the next, such as a particle count. If that state
// decides how much work is done, the harness restores it before each timed iteration.
#pragma once

#include "harness/job/job.hpp"

namespace cc {

/// What one iteration leaves behind that may change how much work the next one does: it reaches a
/// branch, an address or a count of groups. Each is the name of a resource's own storage.
struct CarriedState {
  std::set<std::string> read_first;  ///< An iteration starts from what it holds.
  std::set<std::string>
      written_first;  ///< An iteration starts by writing it, though perhaps not all.

  bool empty() const { return read_first.empty() && written_first.empty(); }
};

/// From the shaders alone. What has `reset = true` carries nothing.
CarriedState find_carried_state(const Job& job);

}  // namespace cc
