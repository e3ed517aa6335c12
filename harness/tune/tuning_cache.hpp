// Remembers the tuner's choices between runs. Each choice is one small file that is replaced
// atomically, so concurrent runs cannot corrupt the cache.
#pragma once

#include <optional>

#include "harness/workload/workload.hpp"

namespace cc {

/// Nothing if the entry is absent, unreadable, or not a choice among `tunables`.
std::optional<Params> load_tuning(const std::string& key, const std::vector<Tunable>& tunables);

/// Returns a warning if it could not.
std::optional<std::string> store_tuning(const std::string& key, const Params& tuned);

}  // namespace cc
