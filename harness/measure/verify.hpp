#pragma once

#include "harness/measure/rig.hpp"

namespace cc {

struct Verdict {
  std::string complaint;  ///< Empty if nothing was found wrong.
  std::string against;    ///< "reference", "expect" or "nothing".
  std::vector<std::string> warnings;
  /// The outputs that only other cases can judge, by resource.
  std::map<std::string, Bytes> outputs;
  Seconds read_time{};
};

/// Judges what one iteration from the initial contents left in the rig.
Verdict verify(Rig& rig);

/// Writes every resource of the rig into the folder.
void dump_resources(Rig& rig, const Path& folder);

/// Counts the NaNs and infinities near the start of each output.
std::size_t count_non_finite(Rig& rig);

}  // namespace cc
