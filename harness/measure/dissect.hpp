#pragma once

#include "harness/measure/contender.hpp"
#include "harness/measure/fixtures.hpp"

namespace cc {

/// Samplers for the parts of a contender's iteration, by name: each pass, and "no barriers".
/// Also writes each barrier into its row.
std::map<std::string, std::function<Elapsed()>> dissect(Contender& contender, Seconds sample_time);

}  // namespace cc
