#pragma once

#include "harness/execute/loaded_job.hpp"
#include "harness/results/row.hpp"

namespace cc {

struct Verification {
  std::string complaint;  ///< Empty if nothing was found wrong.
  CheckedAgainst against = CheckedAgainst::nothing;
  std::vector<std::string> warnings;
  /// The outputs that only other cases can judge, by resource.
  std::map<std::string, Bytes> outputs;
  Seconds read_time{};
};

/// Judges what one iteration from the initial contents left on the device.
Verification verify(LoadedJob& loaded);

/// Writes every resource into the folder.
void dump_resources(LoadedJob& loaded, const Path& folder);

/// Counts the NaNs and infinities near the start of each output.
std::size_t count_non_finite(LoadedJob& loaded);

}  // namespace cc
