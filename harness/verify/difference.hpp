#pragma once

// Comparing two contents of one resource.

#include "harness/workload/resource.hpp"
#include "support/bytes.hpp"

namespace cc {

struct Difference {
  std::size_t count = 0;  ///< Of elements. Each scalar before the block's last array is one too.
  std::size_t total = 0;
  double largest_error = 0;
  Cell first;
};

/// By the resource's `check`, ignoring padding. Nothing if they agree.
std::optional<Difference> find_difference(const Resource& resource, ByteView expected,
                                          ByteView found);

/// Sorts the elements if the check is `unordered`.
void put_in_order(const Resource& resource, Bytes& contents);

/// "'y' differs from SOURCE in 3 of 100 elements (largest error 0.5); the first is y[7]".
std::string describe(const Resource& resource, const Difference& difference,
                     std::string_view source);

std::string format_value(double value, Scalar scalar);

/// How many scalars are NaN or infinite. The contents may be only the start of the resource.
std::size_t count_non_finite(const Resource& resource, ByteView contents);

/// Zeroes the scalars that still hold poison.
void remove_poison(const Resource& resource, Bytes& contents);

}  // namespace cc
