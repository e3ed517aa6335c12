// The CPU reference that the copy and transfer workloads share.
#pragma once

#include <compute_compare/reference.hpp>

namespace cc {

/// The reference of every workload that makes y a copy of x.
inline void check_copy(Audit& audit) {
  const auto x = audit.initial<std::uint32_t>("x");
  audit.expect<std::uint32_t>("y", x.size(),
                              [&](std::size_t i) { return Expected{.value = 1.0 * x[i]}; });
}

}  // namespace cc
