// Follows dependence on the order of atomics from the shaders that have them to every resource of a
// job, through later passes, copies and indirect dispatches.
#pragma once

#include "harness/job/job.hpp"

namespace cc {

/// By resource name. A resource that is absent does not depend on the order.
using OrderDependences = std::map<std::string, OrderDependence>;

/// From the shaders' code alone, so no resource is `certain`.
OrderDependences find_order_dependences(const Job& job);

/// Raises each of `levels` to at least what `others` has.
void raise_to(OrderDependences& levels, const OrderDependences& others);

}  // namespace cc
