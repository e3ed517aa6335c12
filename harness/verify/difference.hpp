// Compares two contents of one resource, scalar by scalar and within its tolerance, and describes
// how they differ.
#pragma once

#include <cmath>

#include "harness/verify/unordered.hpp"

namespace cc {

struct Difference {
  std::size_t count = 0;  ///< Of elements. Each scalar before the block's last array is one too.
  std::size_t total = 0;
  double largest_error = 0;
  Cell first;
  double first_expected = 0;
  double first_found = 0;

  // Of the scalars that differ:
  bool has_integers = false;
  double largest_float_error = 0;  ///< Among finite values, as the next two are.
  double largest_ulps = 0;         ///< In steps of the stored type.
  double largest_share = 0;        ///< Of the value, or of its column's scale if that is more.
  /// Each is a NaN on one side, or normalised and on both sides what a driver may store for one.
  bool all_like_nan = true;
  std::optional<double> psnr;  ///< Of the worst level, if that is what was checked.

  /// Whether every error is in a floating-point value, and at most that share of it.
  bool is_within(double share) const {
    return !has_integers && std::isfinite(largest_error) && largest_share < share;
  }
};

/// By the resource's `check`, ignoring padding. Nothing if they agree. Under `unordered` it is
/// quickest if both have been put in order.
std::optional<Difference> find_difference(const Resource& resource, ByteView expected,
                                          ByteView found);

/// "'y' differs from SOURCE in 3 of 100 elements (largest error 0.5); the first is y[7]".
std::string describe(const Resource& resource, const Difference& difference,
                     std::string_view source);

/// That, and ": 3, not 2".
std::string describe_with_values(const Resource& resource, const Difference& difference,
                                 std::string_view source);

/// A sentence on what the resource's `check` lets pass, if it is `psnr` or `outliers`.
std::optional<std::string> describe_allowance(const Resource& resource);

/// "y[7]", or "texel (3, 4).r".
std::string place_of(const Resource& resource, const Cell& cell);

std::string format_value(double value, Scalar scalar);

struct NonFinite {
  std::size_t count = 0;  ///< Of the scalars that are NaN or infinite.
  std::size_t total = 0;
};

/// The contents may be only the start of the resource.
NonFinite count_non_finite(const Resource& resource, ByteView contents);

bool holds_poison(ByteView contents, const Cell& cell);

/// Zeroes the scalars that still hold poison.
void remove_poison(const Resource& resource, Bytes& contents);

}  // namespace cc
