// Remembers the tuner's choices between runs. Each choice is one small file that is replaced
// atomically, so concurrent runs cannot corrupt the cache.
#pragma once

#include <optional>

#include "backends/device_info.hpp"
#include "harness/results/row.hpp"

namespace cc {

/// Everything that may change the best choice. Variants with equal hashes share a choice.
struct TuningKey {
  std::string workload_hash;
  Requested requested;
  std::string api;
  DeviceInfo device;
  double units = 0;  ///< The compute units that the workload was sized for.
};

/// Nothing if the entry is absent, unreadable, or not a choice among `tunables`.
std::optional<Params> load_tuning(const TuningKey& key, const std::vector<Tunable>& tunables);

/// Returns a warning if it could not.
std::optional<std::string> store_tuning(const TuningKey& key, const Params& tuned);

}  // namespace cc
