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
  std::vector<std::string> counts;
  counts.reserve(faults.size());
  for (const auto& [word, count] : faults) counts.push_back(fmt::format("{} {}", count, word));
  DeviceRanking ranking{.device = trials.front().device,
                        .figure = faults.empty() ? "unsupported" : "",
                        .faults = fmt::format("{}", fmt::join(counts, "; "))};
  if (best == nullptr) return ranking;
  const Row& row = *best->row;
  const std::string& leaders = best->standing.leaders;
  ranking.best = &row;
  ranking.figure = marked_summary(*best, measure);
  ranking.setting = leaders.empty() ? api_label(row) : leaders;
  if (!row.variant.empty()) ranking.setting += ", " + row.variant;
  if (trials.size() > 1 || !row.requested.params.empty())
    ranking.setting += " at " + point_label(row);
  return ranking;
}

/// The parameters that say how large each device's work was. There are none if it was the same.
std::vector<std::string> differing_sizes(const std::vector<const Row*>& rows) {
  const Row& first = *rows.front();
  const auto differs = [&](const auto& value_of) {
    return std::ranges::any_of(rows,
                               [&](const Row* row) { return value_of(*row) != value_of(first); });
  };
  if (first.cost &&
      !differs([](const Row& row) { return std::tie(row.flops, row.bytes, row.items, row.steps); }))
    return {};
  std::vector<std::string> names;
  for (const std::string& name : keys_of(first.params)) {
    const auto is_set_by_size = [&](const Row* row) {
      return row->params.contains(name) && !row->tuned.contains(name) &&
             !row->requested.params.contains(name);
    };
    if (std::ranges::all_of(rows, is_set_by_size) &&
        differs([&](const Row& row) { return row.params.at(name); }))
      names.push_back(name);
  }
  // Most of the others follow from a parameter of one of these customary names.
  for (const char* name : {"side", "n"}) {
    if (std::ranges::count(names, name) != 0) return {name};
  }
  std::ranges::stable_sort(names, std::greater{},
                           [&](const std::string& name) { return first.params.at(name); });
  names.resize(std::min<std::size_t>(names.size(), first.requested.params.empty() ? 2 : 1));
  return names;
}

void add_sizes(std::vector<DeviceRanking>& rankings) {
  std::vector<const Row*> rows;
  for (const DeviceRanking& each : rankings) {
    if (each.best != nullptr) rows.push_back(each.best);
  }
  if (rows.empty()) return;
  for (const std::string& name : differing_sizes(rows)) {
    for (DeviceRanking& each : rankings) {
      if (each.best == nullptr) continue;
      const double value = each.best->params.at(name);
      each.size +=
          fmt::format("{}{} = {}", each.size.empty() ? "" : ", ", name,
                      value == std::floor(value) ? with_commas(value) : format_rate(value));
    }
  }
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
    if (each.size != fastest.size) each.against_fastest += ", which ran " + fastest.size;
  }
}

}  // namespace

std::string DeviceRanking::summary() const {
  std::string text = figure;
  for (const std::string* part : {&setting, &size}) text += part->empty() ? "" : ", " + *part;
  return text + (text.empty() || faults.empty() ? "" : "; ") + faults;
}

std::vector<DeviceRanking> rank_devices(const ReportedWorkload& workload,
                                        const std::vector<ReportedDevice>& devices) {
  std::vector<DeviceRanking> rankings;
  for (const auto own : by_device(workload)) rankings.push_back(standing_of(own, workload.measure));
  add_sizes(rankings);
  if (rankings.size() > 1) compare_devices(rankings, workload.measure, devices);
  return rankings;
}

void CaseTally::add(const Row& row) {
  ++cases;
  ++by_status[row.status];
  unchecked += row.ok() && !unchecked_note(row).empty() ? 1 : 0;
  warned += row.warnings.empty() ? 0 : 1;
}

std::string tally_of(const Report& report) {
  CaseTally tally;
  report.for_each_case(
      [&](const auto&, const auto&, const ReportedCase& each) { tally.add(*each.row); });
  auto& counts = tally.by_status;
  return fmt::format("{}: {} verified, {} wrong, {} failed, {} unchecked, {} unsupported.{}",
                     counted(tally.cases, "case"), counts[Status::ok] - tally.unchecked,
                     counts[Status::wrong], counts[Status::failed], tally.unchecked,
                     counts[Status::unsupported],
                     tally.warned == 0 ? "" : fmt::format(" {} with warnings.", tally.warned));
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
