#include "harness/count/grid_sample.hpp"

#include "harness/check/group_schedule.hpp"

namespace cc {
namespace {

double size_of(const GridSample::Box& box) { return static_cast<double>(volume(box.size)); }

/// Whether they share a face, or a part of one.
bool touch(const GridSample::Box& a, const GridSample::Box& b) {
  int abutting = 0;
  for (std::size_t axis = 0; axis < a.first.size(); ++axis) {
    const std::uint32_t first = std::max(a.first[axis], b.first[axis]);
    const std::uint32_t end = std::min(a.first[axis] + a.size[axis], b.first[axis] + b.size[axis]);
    if (first > end) return false;
    abutting += first == end ? 1 : 0;
  }
  return abutting <= 1;
}

}  // namespace

GridSample::GridSample(const Size3& grid, Run run) : grid_(grid), run_(std::move(run)) {
  boxes_.push_back(sampled({}, grid));
}

GridSample::Box GridSample::sampled(const Size3& first, const Size3& size) {
  Box box{.first = first, .size = size};
  for (std::size_t axis = 0; axis < size.size(); ++axis)
    box.sample[axis] = first[axis] + static_cast<std::uint32_t>(
                                         scramble((3 * boxes_.size()) + axis + 1) % size[axis]);
  box.measures =
      run_(box.sample[0] + (grid_[0] * (box.sample[1] + (std::size_t{grid_[1]} * box.sample[2]))));
  box.spread = 0.0 * box.measures;
  return box;
}

void GridSample::update_spread(Box& box) const {
  box.spread = 0;
  for (const Box& other : boxes_) {
    if (!touch(box, other)) continue;
    for (std::size_t i = 0; i < box.spread.size(); ++i)
      box.spread[i] = std::max(box.spread[i], std::abs(box.measures[i] - other.measures[i]));
  }
}

void GridSample::split(std::size_t box, std::size_t axis, std::uint32_t at) {
  const Box whole = boxes_[box];
  Box low = whole;
  Box high = whole;
  low.size[axis] = at - whole.first[axis];
  high.first[axis] = at;
  high.size[axis] -= low.size[axis];
  // The part that holds the sample keeps it.
  if (whole.sample[axis] >= at) std::swap(low, high);
  boxes_[box] = low;
  boxes_.push_back(sampled(high.first, high.size));
  for (Box& other : boxes_) {
    if (touch(whole, other)) update_spread(other);
  }
}

std::size_t GridSample::boxes_with_edges() const {
  return volume({std::min(grid_[0], 3U), std::min(grid_[1], 3U), std::min(grid_[2], 3U)});
}

void GridSample::separate_edges() {
  for (std::size_t axis = 0; axis < grid_.size(); ++axis) {
    for (const std::uint32_t at : {1U, grid_[axis] - 1}) {
      for (std::size_t i = 0, count = boxes_.size(); i < count; ++i) {
        const Box& box = boxes_[i];
        if (box.first[axis] < at && at < box.first[axis] + box.size[axis]) split(i, axis, at);
      }
    }
  }
}

bool GridSample::split_best(const std::function<double(const Box&)>& priority) {
  const auto best = std::ranges::max_element(
      boxes_, {}, [&](const Box& box) { return size_of(box) == 1 ? 0 : priority(box); });
  if (size_of(*best) == 1) return false;
  const auto axis =
      static_cast<std::size_t>(std::ranges::max_element(best->size) - best->size.begin());
  split(static_cast<std::size_t>(best - boxes_.begin()), axis,
        best->first[axis] + (best->size[axis] / 2));
  return true;
}

bool GridSample::split_largest() { return split_best(size_of); }

bool GridSample::split_most_uncertain() {
  // A box whose neighbours all agree with it may still hide something, so size counts too.
  constexpr double least_spread = 0.05;
  const Measures mean = (total() / static_cast<double>(volume(grid_))) + 1e-30;
  return split_best(
      [&](const Box& box) { return size_of(box) * (least_spread + (box.spread / mean).sum()); });
}

GridSample::Measures GridSample::total() const {
  Measures sum = 0.0 * boxes_.front().measures;
  for (const Box& box : boxes_) sum += size_of(box) * box.measures;
  return sum;
}

bool GridSample::is_edge(const Box& box) const {
  for (std::size_t axis = 0; axis < grid_.size(); ++axis) {
    if (grid_[axis] > 1 && box.size[axis] == 1 &&
        (box.first[axis] == 0 || box.first[axis] == grid_[axis] - 1))
      return true;
  }
  return false;
}

bool GridSample::is_even() const {
  // An edge that does more than the rest may be all that is left of an early exit.
  const Box& largest = *std::ranges::max_element(boxes_, {}, size_of);
  return std::ranges::all_of(boxes_, [&](const Box& box) {
    const Measures excess = box.measures - largest.measures;
    return excess.max() <= 0 && (is_edge(box) || excess.min() == 0);
  });
}

GridSample::Measures GridSample::error() const {
  Measures variance = 0.0 * boxes_.front().measures;
  for (const Box& box : boxes_) {
    const Measures deviation = (size_of(box) - 1) * box.spread / 2.0;
    variance += deviation * deviation;
  }
  return 2.0 * std::sqrt(variance) / (total() + 1e-30);
}

}  // namespace cc
