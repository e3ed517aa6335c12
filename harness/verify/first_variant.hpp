// Verifies the variants of `compare ab`, by comparing each one's outputs with the first variant's.
#pragma once

#include "harness/verify/verify.hpp"

namespace cc {

/// Compares a variant's outputs with those of the first variant. Where they differ, neither is
/// blamed.
void compare_with_first(const Job& first_job, const Verification& first, const Job& job,
                        Verification& verdict);

/// Of a variant that has passed: the resources in which it and the first can take turns, since
/// neither leaves there what the other would not.
std::set<std::string> resources_in_common(const Job& variant, const Verification& verdict);

}  // namespace cc
