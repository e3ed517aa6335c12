// Decides how far a value may be from the expected one. The default has an absolute part that
// follows the scale of the data, so that tiny values cannot pass whatever they are.
#pragma once

#include "harness/data/resource.hpp"
#include "support/bytes.hpp"

namespace cc {

/// How far each scalar of a resource may be from what was expected: by its `check`, or else by its
/// type and the scale of the expected values in its column.
class Tolerances {
public:
  Tolerances(const Resource& resource, ByteView expected);

  double allowed(const Cell& cell, double wanted) const;

  /// The error, if it is more than that.
  std::optional<double> excess(const Cell& cell, const std::byte* expected,
                               const std::byte* found) const;

  /// A power of two that nine in ten of the column's values are below, zeros apart; 0 if it has
  /// none.
  double scale(const Cell& cell) const { return scales_.at(cell.column); }

private:
  std::optional<Tolerance> given_;
  std::vector<double> scales_;
};

}  // namespace cc
