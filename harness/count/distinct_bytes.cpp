#include "harness/count/distinct_bytes.hpp"

#include <cmath>

namespace cc {
namespace {

using interpreter::Coverage;

/// How many distinct things are expected in so many random draws from a population.
double distinct_draws(double draws, double population) {
  return -population * std::expm1(-draws / population);
}

/// The population in which `draws` would give `distinct`, by bisection. It is huge if none
/// collided.
double population_for(double draws, double distinct) {
  double low = std::max(distinct, 1.0);
  double high = 1e18;
  for (int step = 0; step < 40; ++step) {
    const double middle = std::sqrt(low * high);
    (distinct_draws(draws, middle) < distinct ? low : high) = middle;
  }
  return high;
}

double estimate(const StreamSample& sample, const std::vector<GridSample::Box>& boxes,
                double Coverage::* unit) {
  double total = 0;
  for (std::size_t i = 0; i < boxes.size(); ++i) {
    double own = sample.by_box[i].*unit;
    for (std::size_t axis = 0; axis < sample.unshared.size(); ++axis) {
      // The first workgroup along an axis has no neighbour before it.
      const double firsts = boxes[i].first[axis] == 0 ? 1 : 0;
      own *= firsts + ((boxes[i].size[axis] - firsts) * (sample.unshared[axis].*unit));
    }
    total += own;
  }
  if (const auto& census = sample.census)
    total = distinct_draws(total, population_for(census->first.*unit, census->second.*unit));
  return std::max(std::min(total, sample.most_bytes), sample.seen.*unit);
}

}  // namespace

Coverage estimate_distinct(const StreamSample& sample, const std::vector<GridSample::Box>& boxes) {
  return {.bytes = estimate(sample, boxes, &Coverage::bytes),
          .sector_bytes = estimate(sample, boxes, &Coverage::sector_bytes)};
}

}  // namespace cc
