#include "harness/report/model/device_rankings.hpp"

#include <fmt/format.h>

#include "harness/report/model/verdicts.hpp"
#include "support/text.hpp"

namespace cc {
namespace {

/// Higher is faster.
double speed_of(const Headline& figure) {
  return figure.is_time() ? 1 / figure.value : figure.value;
}

DeviceRanking standing_of(std::span<const ReportedTrial> trials, Measure measure) {
  const ReportedCase* best = nullptr;
  std::map<std::string, std::size_t> faults;
  for (const ReportedTrial& trial : trials) {
    for (const ReportedCase& each : trial.cases) {
      if (each.row->is_fault()) ++faults[status_word(*each.row)];
    }
    // Within a trial it is by time, since variants may count different costs.
    const ReportedCase& own = *std::ranges::max_element(
        trial.cases, {},
        [](const ReportedCase& each) { return std::pair(each.row->ok(), each.of_fastest); });
    if (own.row->ok() &&
        (best == nullptr || std::pair(!own.row->idle, speed_of(own.figure)) >
                                std::pair(!best->row->idle, speed_of(best->figure))))
      best = &own;
  }
  std::vector<std::string> parts;
  if (best != nullptr) {
    const Row& row = *best->row;
    const bool has_point = trials.size() > 1 || !row.requested.params.empty();
    parts.push_back(fmt::format("{}, {}{}", marked_summary(*best, measure), case_label(row),
                                has_point ? " at " + point_label(row) : ""));
  }
  for (const auto& [word, count] : faults) parts.push_back(fmt::format("{} {}", count, word));
  return {.device = trials.front().device,
          .best = best == nullptr ? nullptr : best->row,
          .summary = parts.empty() ? "unsupported" : fmt::format("{}", fmt::join(parts, "; "))};
}

/// The time for a unit of what the headline counts.
std::vector<double> samples_per_unit(const Row& row, Measure measure) {
  std::vector<double> samples = row.samples;
  const double scale = speed_of(headline(row, measure)) * row.time();
  for (double& sample : samples) sample /= scale;
  return samples;
}

void compare_devices(std::vector<DeviceRanking>& rankings, Measure measure,
                     const std::vector<ReportedDevice>& devices) {
  const auto speed = [&](const DeviceRanking& each) {
    return each.best == nullptr || each.best->idle ? 0 : speed_of(headline(*each.best, measure));
  };
  const DeviceRanking& fastest = *std::ranges::max_element(rankings, {}, speed);
  for (DeviceRanking& each : rankings) {
    if (speed(each) == 0) continue;
    const Row& row = *each.best;
    if (measure == Measure::time && !row.steps && row.params != fastest.best->params) {
      each.against_fastest =
          "not comparable: the sizes differ, and there is no [cost] to divide by";
      continue;
    }
    each.of_fastest = speed(each) / speed(fastest);
    if (&each == &fastest) continue;
    const double floor =
        std::max(run_to_run_noise(row, devices[each.device].device->is_cpu),
                 run_to_run_noise(*fastest.best, devices[fastest.device].device->is_cpu));
    const Change change =
        change_of(samples_per_unit(*fastest.best, measure), samples_per_unit(row, measure));
    each.against_fastest = against(between_runs(change, floor), devices[fastest.device].label) +
                           (row.timer == fastest.best->timer ? "" : ", by different timers");
  }
}

}  // namespace

std::vector<DeviceRanking> rank_devices(const ReportedWorkload& workload,
                                        const std::vector<ReportedDevice>& devices) {
  std::vector<DeviceRanking> rankings;
  for (const auto own : by_device(workload)) rankings.push_back(standing_of(own, workload.measure));
  if (rankings.size() > 1) compare_devices(rankings, workload.measure, devices);
  return rankings;
}

std::string tally_of(const Report& report) {
  std::map<Status, std::size_t> counts;
  std::size_t cases = 0;
  std::size_t unchecked = 0;
  std::size_t warned = 0;
  report.for_each_case([&](const auto&, const auto&, const ReportedCase& each) {
    ++cases;
    ++counts[each.row->status];
    unchecked += each.row->ok() && !unchecked_note(*each.row).empty() ? 1 : 0;
    warned += each.row->warnings.empty() ? 0 : 1;
  });
  return fmt::format(
      "{}: {} verified, {} wrong, {} failed, {} unchecked, {} unsupported. {} with warnings.",
      counted(cases, "case"), counts[Status::ok] - unchecked, counts[Status::wrong],
      counts[Status::failed], unchecked, counts[Status::unsupported], warned);
}

std::vector<std::string> faults_of(const Report& report) {
  constexpr std::size_t most = 8;
  std::vector<std::string> lines;
  std::size_t count = 0;
  report.for_each_case(
      [&](const ReportedWorkload& workload, const ReportedTrial& trial, const ReportedCase& each) {
        if (each.row->is_fault() && ++count <= most)
          lines.push_back(fmt::format(
              "{}{} on {}, {}, {}", workload.label, trial.point.empty() ? "" : " " + trial.point,
              report.devices[trial.device].label, case_label(*each.row), each.notes.front()));
      });
  if (count > most) lines.push_back(fmt::format("And {} more, below.", count - most));
  return lines;
}

}  // namespace cc
