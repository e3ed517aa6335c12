// Tells --watch whether a save has changed what the shader computes. Each run leaves its outputs in
// a folder, and the next run compares its own with them, by each resource's usual tolerance.
#pragma once

#include "harness/verify/verify.hpp"

namespace cc {

/// Stores the case's outputs in `current`, and warns of each that differs from its copy in
/// `previous`.
void compare_with_previous(const Job& job, const std::string& case_name, const Path& previous,
                           const Path& current, Verification& verdict);

}  // namespace cc
