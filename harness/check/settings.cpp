#include "harness/check/settings.hpp"

namespace cc {
namespace {

/// Each costs a compile, besides its share of the budget.
constexpr double few_combinations = 64;

std::vector<Point> with_every_candidate(const std::vector<Point>& points, const Tunable& tunable) {
  std::vector<Point> finer;
  for (const Point& point : points) {
    for (const double value : tunable.candidates)
      finer.emplace_back(point).requested[tunable.name] = value;
  }
  return finer;
}

}  // namespace

CheckSettings settings_to_check(const Workload& workload, const CheckOptions& options) {
  CheckSettings settings{.points = options.points};
  std::vector<Tunable> open = options.tries_candidates ? workload.tune : std::vector<Tunable>{};
  std::erase_if(open, [&](const Tunable& tunable) {
    return options.points.front().requested.contains(tunable.name);
  });
  auto combinations = static_cast<double>(options.points.size());
  for (const Tunable& tunable : open)
    combinations *= static_cast<double>(tunable.candidates.size());

  if (options.full || combinations <= few_combinations) {
    for (const Tunable& tunable : open)
      settings.points = with_every_candidate(settings.points, tunable);
    return settings;
  }
  for (const Tunable& tunable : open) {
    for (const double value : std::span(tunable.candidates).subspan(1))
      settings.points.emplace_back(options.points.front()).requested[tunable.name] = value;
  }
  for (const auto& [api, first] : workload.tune_first) {
    Point point = options.points.front();
    for (const Tunable& tunable : open) {
      if (first.contains(tunable.name) && first.at(tunable.name) != tunable.candidates.front())
        point.requested[tunable.name] = first.at(tunable.name);
    }
    if (std::ranges::count(settings.points, point.requested, &Point::requested) == 0)
      settings.points.push_back(point);
  }
  settings.left_out = combinations - static_cast<double>(settings.points.size());
  return settings;
}

Params tuning_at(const Workload& workload, const Point& point) {
  Params tuning;
  for (const Tunable& tunable : workload.tune) {
    if (point.requested.contains(tunable.name))
      tuning[tunable.name] = point.requested.at(tunable.name);
  }
  return tuning;
}

}  // namespace cc
