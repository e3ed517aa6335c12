#pragma once

// One small file for each tuning, replaced atomically, so that runs at once cannot harm each other.

#include <optional>

#include "harness/workload/workload.hpp"

namespace cc {

/// Nothing if the entry is absent, unreadable, or not a choice among `tunables`.
std::optional<Params> load_tuning(const std::string& key, const std::vector<Tunable>& tunables);

/// Returns a warning if it could not.
std::optional<std::string> store_tuning(const std::string& key, const Params& tuned);

}  // namespace cc
