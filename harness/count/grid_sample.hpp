// Chooses workgroups that stand for all of a dispatch, by two-phase stratified sampling.
//
// The first phase cuts the grid into boxes, and runs one random workgroup of each. The box that is
// cut next is the largest, or the one whose sample differs most from its neighbours'. So the boxes
// become small where the work changes, as at the edge of an early exit.
//
// Samples that have chosen their own boxes are biased, because a box with an unusual sample is cut
// until that sample stands for nothing else. So the second phase draws fresh samples from each box.
// The choice is the same on every run.
#pragma once

#include <functional>
#include <optional>
#include <valarray>

#include "compiler/interface/interface.hpp"

namespace cc {

class GridSample {
public:
  /// Several measures of one workgroup's work, such as its operations and its bytes.
  using Measures = std::valarray<double>;
  /// Runs the workgroup that has that index in the grid.
  using Run = std::function<Measures(std::size_t workgroup)>;

  struct Box {
    Size3 first = {};
    Size3 size = {};
    std::vector<std::size_t> samples;  ///< The workgroups that stand for it, with equal weights.
    Measures measures;                 ///< Their mean.
    Measures spread;  ///< The largest difference from the sample of a box that touches this one.
    std::optional<Measures> variance;  ///< Of the mean. Only the second phase measures it.
  };

  /// It runs the first sample at once.
  GridSample(const Size3& grid, Run run);

  /// How many boxes there would be after `separate_edges`.
  std::size_t boxes_with_edges() const;
  /// Gives the first and the last workgroups along each axis boxes of their own.
  void separate_edges();
  /// Each runs one more sample, or returns false if every workgroup has been run.
  bool split_largest();
  bool split_most_uncertain();
  /// The second phase. It runs about that many workgroups, and at least two of each box.
  void resample(std::size_t count);

  const std::vector<Box>& boxes() const { return boxes_; }
  /// Whether all samples did the same, apart from those on the grid's edges.
  bool is_even() const;
  /// The estimated error of each total, as a share of it. It is about two standard errors.
  Measures error() const;

private:
  std::size_t workgroup_in(const Box& box, std::size_t index) const;
  std::size_t random_below(std::size_t limit);
  Box sampled(const Size3& first, const Size3& size);
  void split(std::size_t box, std::size_t axis, std::uint32_t at);
  bool split_best(const std::function<double(const Box&)>& priority);
  void update_spread(Box& box) const;
  bool is_edge(const Box& box) const;
  Measures total() const;

  Size3 grid_;
  Run run_;
  std::size_t random_draws_ = 0;
  std::vector<Box> boxes_;
};

}  // namespace cc
