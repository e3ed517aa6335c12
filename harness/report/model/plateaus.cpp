#include "harness/report/model/plateaus.hpp"

#include <fmt/core.h>

#include <cmath>

#include "harness/results/statistics.hpp"
#include "support/text.hpp"

namespace cc {
namespace {

double distance(double a, double b) { return std::abs(std::log(a / b)); }

struct Run {
  std::vector<double> values;
  std::size_t first = 0;
  std::size_t end = 0;
};

/// Two or more neighbours that differ by under 12%, with runs under 1.4 times apart joined.
std::vector<Run> steady_runs(const std::vector<SweepPoint>& points) {
  std::vector<Run> runs;
  for (std::size_t first = 0; first < points.size();) {
    Run run{.values = {points[first].value}, .first = first, .end = first + 1};
    for (; run.end < points.size() && distance(points[run.end].value, median(run.values)) < 0.12;
         ++run.end)
      run.values.push_back(points[run.end].value);
    first = run.end;
    if (run.values.size() < 2) continue;
    if (runs.empty() || distance(median(runs.back().values), median(run.values)) > std::log(1.4))
      runs.push_back({.first = run.first});
    runs.back().values.insert(runs.back().values.end(), run.values.begin(), run.values.end());
    runs.back().end = run.end;
  }
  return runs;
}

/// Counting the plateaus would misname them, since a slow driver hides the fastest levels.
std::string level_name(const Plateau& plateau, const PhysicalDevice& device) {
  std::vector<std::pair<std::string, double>> caches;
  for (const std::string name : {"l1", "l2"}) {
    if (const auto kib = device.figure(name)) caches.emplace_back(upper_case(name), *kib * 0x1p10);
  }
  if (const auto mib = device.figure("cache")) {
    if (plateau.next_bytes == 0 && plateau.first_bytes > *mib * 0x1p20) return "memory";
    caches.emplace_back(caches.empty() ? "last-level cache" : fmt::format("L{}", caches.size() + 1),
                        *mib * 0x1p20);
  }
  for (double inner_bytes = 0; const auto& [name, bytes] : caches) {
    if (plateau.first_bytes >= inner_bytes && plateau.last_bytes <= bytes &&
        bytes <= plateau.next_bytes)
      return name;
    inner_bytes = bytes;
  }
  return "";
}

}  // namespace

std::string Plateau::extent() const {
  return next_bytes == 0 ? "to " + format_bytes(last_bytes) + " and on"
                         : fmt::format("ends between {} and {}", format_bytes(last_bytes),
                                       format_bytes(next_bytes));
}

std::vector<Plateau> find_plateaus(const std::vector<SweepPoint>& points,
                                   const PhysicalDevice& device) {
  const std::vector<Run> runs = steady_runs(points);
  std::vector<Plateau> plateaus;
  for (std::size_t i = 0; i < runs.size() && runs.size() > 1; ++i) {
    const double value = median(runs[i].values);

    std::size_t end = runs[i].end;
    while (end < points.size() && distance(points[end].value, value) < 0.2) ++end;
    plateaus.push_back({.value = value,
                        .first_bytes = points[runs[i].first].bytes,
                        .last_bytes = points[end - 1].bytes,
                        .next_bytes = end == points.size() ? 0 : points[end].bytes});
    plateaus.back().name = level_name(plateaus.back(), device);
  }
  return plateaus;
}

std::string CasePlateau::text() const {
  return fmt::format("{}{}: {}, {}", label, plateau.name.empty() ? "" : " " + plateau.name,
                     level.text(), plateau.extent());
}

std::vector<CasePlateau> plateaus_of(std::span<const Row* const> rows, Measure measure,
                                     const PhysicalDevice& device) {
  std::vector<std::string> labels;
  std::map<std::string, std::vector<SweepPoint>> sweeps;
  Headline level;
  for (const Row* row : rows) {
    if (!row->ok() || !row->requested.params.contains("working_set")) continue;
    level = headline(*row, measure);
    add_once(labels, case_label(*row));
    sweeps[case_label(*row)].push_back(
        {.bytes = row->requested.params.at("working_set"), .value = level.value});
  }
  std::vector<CasePlateau> all;
  for (const std::string& label : labels) {
    std::vector<SweepPoint>& points = sweeps.at(label);
    std::ranges::sort(points, {}, &SweepPoint::bytes);
    if (std::ranges::adjacent_find(points, {}, &SweepPoint::bytes) != points.end()) continue;
    for (const Plateau& plateau : find_plateaus(points, device)) {
      level.value = plateau.value;
      all.push_back({.label = label, .plateau = plateau, .level = level});
    }
  }
  return all;
}

}  // namespace cc
