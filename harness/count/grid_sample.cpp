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

std::size_t GridSample::workgroup_in(const Box& box, std::size_t index) const {
  Size3 place = interpreter::unflatten(index, box.size);
  std::ranges::transform(place, box.first, place.begin(), std::plus{});
  return place[0] + (grid_[0] * (place[1] + (std::size_t{grid_[1]} * place[2])));
}

std::size_t GridSample::random_below(std::size_t limit) {
  return scramble(++random_draws_) % limit;
}

GridSample::Box GridSample::sampled(const Size3& first, const Size3& size) {
  Box box{.first = first, .size = size};
  box.samples = {workgroup_in(box, random_below(volume(size)))};
  box.measures = run_(box.samples.front());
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
  if (interpreter::unflatten(whole.samples.front(), grid_)[axis] >= at) std::swap(low, high);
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

void GridSample::resample(std::size_t count) {
  // Half of the samples are shared equally among the boxes, and half by their sizes.
  const double half = static_cast<double>(count) / 2;
  for (Box& box : boxes_) {
    const std::size_t size = volume(box.size);
    const double fair = (half / static_cast<double>(boxes_.size())) +
                        (half * size_of(box) / static_cast<double>(volume(grid_)));
    const std::size_t drawn =
        std::min(std::max<std::size_t>(static_cast<std::size_t>(fair), 2), size);
    box.samples.clear();
    Measures sum = 0.0 * box.measures;
    Measures squares = sum;
    for (std::size_t i = 0; i < drawn; ++i) {
      // One from each equal stretch of the box. A fixed stride could fall in step with the work.
      const std::size_t first = i * size / drawn;
      const Measures measures = run_(box.samples.emplace_back(
          workgroup_in(box, first + random_below(((i + 1) * size / drawn) - first))));
      sum += measures;
      squares += measures * measures;
    }
    const auto n = static_cast<double>(drawn);
    box.measures = sum / n;
    box.variance = std::abs((squares / n) - (box.measures * box.measures)) *
                   ((1 - (n / size_of(box))) / std::max(n - 1, 1.0));
  }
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
    if (box.variance) {
      variance += size_of(box) * size_of(box) * *box.variance;
    } else {
      const Measures deviation = (size_of(box) - 1) * box.spread / 2.0;
      variance += deviation * deviation;
    }
  }
  return 2.0 * std::sqrt(variance) / (total() + 1e-30);
}

}  // namespace cc
