// Compares resources whose elements may come in any order, such as append buffers.
#pragma once

#include "harness/verify/tolerance.hpp"

namespace cc {

/// Sorts the elements if the check is `unordered`, which lines up those that are equal.
void put_in_order(const Resource& resource, Bytes& contents);

/// `found` with each element moved to the place of an expected one that it is within tolerance of,
/// as far as there are such. Sorting cannot do that: two floats that are nearly equal may change
/// places.
Bytes matched_to(const Resource& resource, const Tolerances& tolerances, ByteView expected,
                 ByteView found);

}  // namespace cc
