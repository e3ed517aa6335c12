#pragma once

#include "harness/measure/verify.hpp"

namespace cc {

/// A sentence for each thing in the job that is known to make outputs differ.
std::vector<std::string> likely_causes(const Rig& rig, const Verdict& verdict);

}  // namespace cc
