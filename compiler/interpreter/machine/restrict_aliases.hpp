// `restrict` promises the compiler that no other variable reaches the same memory. Only the
// workload's bindings can break that promise, so it is checked as each dispatch begins.
#pragma once

#include "compiler/interpreter/machine/observer.hpp"

namespace cc::interpreter {

/// A finding for each pair of bindings that overlap, if one is `restrict` and one is written.
std::vector<Finding> find_restrict_aliases(const Program& program,
                                           std::span<const Resource> resources);

}  // namespace cc::interpreter
