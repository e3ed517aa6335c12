// Which of a shader's outputs may depend on the order in which its atomic operations happen.
// No API promises an order, so such outputs may rightly differ from one run to the next. The
// analysis is static and errs towards "possible"; harness/witness/order_probe.hpp narrows it.
#pragma once

#include <map>
#include <set>

#include "compiler/analysis/data_flow.hpp"

namespace cc {

/// How far a resource's contents depend on the order of atomics, from least to most.
enum class OrderDependence : std::uint8_t {
  none,
  placement,  ///< The order decides only where each element goes, as in an append buffer.
  possible,   ///< It may decide the values too.
  certain     ///< It was seen to decide the values.
};

bool has_atomics(const Shader& shader);

/// For each slot that depends on the order, how far. `unsteady` has the slots whose contents
/// already depend on it when the shader starts.
std::map<std::uint32_t, OrderDependence> find_order_dependence(
    const DataFlow& flow, const std::set<std::uint32_t>& unsteady);

}  // namespace cc
