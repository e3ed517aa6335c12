#include "harness/report/model/report.hpp"

#include <fmt/format.h>

#include <regex>

#include "harness/report/model/device_rankings.hpp"
#include "harness/report/model/verdicts.hpp"
#include "support/error.hpp"
#include "support/parallel.hpp"
#include "support/text.hpp"

namespace cc {
namespace {

std::string short_name(const PhysicalDevice& device) {
  static const std::regex filler(R"(^NVIDIA |^AMD |^Mesa |\((R|TM)\)| \(.*\)$)");
  return std::regex_replace(device.name, filler, "") + (device.is_cpu ? " (CPU)" : "");
}

std::vector<ReportedDevice> reported_devices(const std::vector<Results>& all,
                                             const ReportOptions& options) {
  std::vector<ReportedDevice> devices;
  std::map<std::string, std::size_t> totals;
  for (const Results& results : all) {
    for (const PhysicalDevice& device : results.devices) {
      if (std::ranges::none_of(results.rows, [&](const Row& row) {
            return row.device == device.id && options.wanted(row.name);
          }))
        continue;
      devices.push_back({.results = &results, .device = &device, .label = short_name(device)});
      ++totals[devices.back().label];
    }
  }
  std::map<std::string, std::size_t> seen;
  for (ReportedDevice& each : devices) {
    if (totals[each.label] > 1) each.label += fmt::format(" #{}", ++seen[each.label]);
  }
  std::ranges::stable_sort(devices, {},
                           [](const ReportedDevice& each) { return each.device->is_cpu; });
  return devices;
}

/// A file's workloads by name. The hash of one with variants is of them all.
std::map<std::string, std::string> hashes_in(const Results& results) {
  std::map<std::string, std::set<std::string>> parts;
  for (const Row& row : results.rows) parts[row.workload].insert(row.workload_hash);
  std::map<std::string, std::string> hashes;
  for (const auto& [name, each] : parts)
    hashes[name] =
        each.size() == 1 ? *each.begin() : stable_hash(fmt::format("{}", fmt::join(each, "")));
  return hashes;
}

std::string peak_behind(const Row& row, const PhysicalDevice& device) {
  const bool computes = row.bound == Roof::compute;
  const std::optional<double> peak = computes ? row.peak_gflops : row.peak_gbps;
  if (!row.percent_of_peak || !peak) return "";
  const Precision precision = row.precision.value_or(Precision::fp32);
  const std::string kind = row.memory == MemoryLevel::shared ? "shared" : "memory";
  const auto figure = device.peak.find(computes ? name_of(precision) : kind);
  const bool is_known = figure != device.peak.end();
  return fmt::format("{} {}{}{}", format_rate(peak), computes ? rate_unit(precision) : "GB/s",
                     is_known && *peak < 0.999 * figure->second.value ? on_the_units_used : "",
                     is_known && figure->second.unverified ? " (unverified)" : "");
}

std::vector<std::string> notes_on(const Row& row) {
  std::vector<std::string> notes;
  if (!row.ok()) notes.push_back(status_word(row) + ": " + row.reason);
  if (const std::string note = unchecked_note(row); !note.empty()) notes.push_back(note);
  if (row.count_error) notes.push_back(count_note(row));
  for (const std::string& warning : row.warnings) notes.push_back("warning: " + warning);
  return notes;
}

void compare_apis(const std::vector<const Row*>& rows, const std::string& baseline,
                  ReportedTrial& trial) {
  const auto named = std::ranges::find_if(rows, [&](const Row* row) {
    return row->api == baseline && row->ok() && !row->is_own_kernel();
  });
  const Row* other = baseline.empty() ? rank(rows).best : named == rows.end() ? nullptr : *named;
  std::vector<std::string> clauses;
  for (ReportedCase& each : trial.cases) {
    const Row& row = *each.row;
    if (other == nullptr || &row == other || !row.ok() || row.variant != other->variant) continue;
    Change change = change_of(*other, row);
    // The medians may be in one order and the ratio's interval in the other.
    if (baseline.empty() && !row.is_own_kernel() && change.kind == Change::Kind::faster)
      change.kind = Change::Kind::too_noisy;
    each.against_api = {.other = api_label(*other),
                        .change = change,
                        .text = against(change, api_label(*other)) + tuning_caveat(row, *other)};
    clauses.push_back(api_label(row) + " " + each.against_api->text);
  }
  std::string verdict =
      baseline.empty() ? verdict_on(rows) : fmt::format("{}", fmt::join(clauses, "; "));
  if (!baseline.empty() && other == nullptr && std::ranges::any_of(rows, &Row::ok))
    verdict = fmt::format("no ratio, as {} was not timed", api_title(baseline));
  const std::string& variant = rows.front()->variant;
  if (!verdict.empty())
    trial.verdicts.push_back(
        {.subject = rows.front(), .text = variant.empty() ? verdict : variant + ": " + verdict});
}

void note_standings(const std::vector<const Row*>& rows, ReportedTrial& trial) {
  using enum ApiStanding::Kind;
  const auto [best, others] = rank(rows);
  if (others.empty()) return;
  std::map<const Row*, ApiStanding> standings;
  std::vector<const Row*> leaders = {best};
  double lead = HUGE_VAL;
  std::size_t level_ones = 0;
  for (const auto& [row, change] : others) {
    if (change.kind == Change::Kind::faster) {
      standings[row] = {.kind = slower, .factor = change.speedup.value};
      lead = std::min(lead, change.speedup.value);
    } else {
      leaders.push_back(row);
      level_ones += change.kind == Change::Kind::level ? 1 : 0;
    }
  }
  std::ranges::stable_sort(leaders, {},
                           [&](const Row* row) { return std::ranges::find(rows, row); });
  std::vector<std::string> labels;
  std::ranges::transform(leaders, std::back_inserter(labels),
                         [](const Row* row) { return api_label(*row); });
  std::string text = fmt::format("{}", fmt::join(labels, " and "));
  ApiStanding of_leaders{.kind = among_fastest};
  if (leaders.size() == 1) {
    of_leaders = {.kind = fastest, .factor = lead};
  } else if (level_ones == others.size()) {
    of_leaders.kind = level;
    text = "APIs level";
  } else if (standings.empty()) {
    of_leaders.kind = undecided;
    text = "no clear lead";
  }
  for (const Row* row : leaders) standings[row] = of_leaders;
  for (ReportedCase& each : trial.cases) {
    if (!standings.contains(each.row)) continue;
    each.standing = standings.at(each.row);
    each.standing.leaders = text;
  }
}

void compare_variants(const std::vector<const Row*>& rows, ReportedTrial& trial) {
  for (const VariantPair& pair : variant_pairs(rows)) {
    std::ranges::find(trial.cases, pair.variant, &ReportedCase::row)->against_variant = {
        .other = pair.first->variant,
        .change = pair.change.value_or(Change{.kind = Change::Kind::idle}),
        .text = variant_change(pair)};
    trial.verdicts.push_back(
        {.subject = pair.variant, .is_of_variant = true, .text = verdict_on(pair)});
  }
}

void share_speeds(ReportedTrial& trial) {
  std::vector<ReportedCase*> timed;
  for (ReportedCase& each : trial.cases) {
    if (each.row->did_work()) timed.push_back(&each);
  }
  double fastest = 0;
  for (ReportedCase* each : timed) {
    each->of_fastest = speedup_of_medians(*timed.front()->row, *each->row);
    fastest = std::max(fastest, each->of_fastest.value_or(0));
  }
  for (ReportedCase* each : timed) each->of_fastest = each->of_fastest.value_or(0) / fastest;
}

/// A trial's rows, by the device and by the values that were asked for.
using TrialRows = std::map<std::tuple<std::size_t, bool, Params>, std::vector<const Row*>>;

void fill_workload(const Report& report, TrialRows& trials, const ReportOptions& options,
                   ReportedWorkload& workload) {
  for (auto& [key, rows] : trials) {
    std::ranges::stable_sort(rows, {}, [](const Row* row) {
      return std::pair(api_place(row->api), !row->first_variant.empty());
    });
    ReportedTrial trial{.device = std::get<0>(key), .point = point_label(*rows.front())};
    for (const Row* row : rows)
      trial.cases.push_back({.row = row,
                             .figure = row->ok() ? headline(*row, workload.measure) : Headline{},
                             .peak = peak_behind(*row, *report.devices[trial.device].device),
                             .notes = notes_on(*row)});
    share_speeds(trial);
    compare_variants(rows, trial);
    for (const auto& own : by_variant(rows)) {
      compare_apis(own, options.baseline, trial);
      note_standings(own, trial);
    }
    std::erase_if(trial.cases,
                  [&](const ReportedCase& each) { return !options.wanted(each.row->name); });
    std::erase_if(trial.verdicts, [&](const Verdict& verdict) {
      return std::ranges::none_of(trial.cases, [&](const ReportedCase& each) {
        return verdict.is_of_variant ? each.row == verdict.subject
                                     : each.row->variant == verdict.subject->variant;
      });
    });
    if (!trial.cases.empty()) workload.trials.push_back(std::move(trial));
  }
  workload.rankings = rank_devices(workload, report.devices);
}

Topic topic_of(const std::vector<const Row*>& rows, Measure measure) {
  const auto timed = std::ranges::find_if(rows, &Row::did_work);
  if (timed == rows.end()) return Topic::time;
  const Row& row = **timed;
  switch (measure) {
    case Measure::items: return Topic::items;
    case Measure::time: return row.steps ? Topic::latency : Topic::time;
    case Measure::bytes:
      if (row.memory == MemoryLevel::host) return Topic::transfers;
      return row.memory == MemoryLevel::shared || row.requested.params.contains("working_set")
                 ? Topic::on_chip
                 : Topic::memory;
    case Measure::operations: break;
  }
  const Precision precision = row.precision.value_or(Precision::fp32);
  if (counts_single_results(precision)) return Topic::fixed_function;
  return name_of(precision).starts_with("matrix") ? Topic::matrices : Topic::arithmetic;
}

std::string baseline_api(const std::vector<Results>& all, const std::string& asked) {
  std::vector<std::string> apis;
  for (const Results& results : all) {
    for (const Row& row : results.rows) add_once(apis, row.api);
  }
  const std::string api = lower_case(asked);
  if (api.empty() || std::ranges::count(apis, api) != 0) return api;
  throw InputError("--baseline={}: the results have {}", asked, fmt::join(apis, ", "));
}

}  // namespace

std::string marked_summary(const ReportedCase& reported, Measure measure) {
  return summary_of(*reported.row, measure) +
         (reported.peak.ends_with("(unverified)") ? " (peak unverified)" : "") +
         host_mark(*reported.row);
}

std::vector<std::span<const ReportedTrial>> by_device(const ReportedWorkload& workload) {
  std::vector<std::span<const ReportedTrial>> lists;
  for (auto first = workload.trials.begin(); first != workload.trials.end();
       first += std::ssize(lists.back()))
    lists.emplace_back(first, std::ranges::upper_bound(workload.trials, first->device, {},
                                                       &ReportedTrial::device));
  return lists;
}

Report make_report(const std::vector<Results>& all, const ReportOptions& options) {
  Report report{.devices = reported_devices(all, options),
                .baseline = baseline_api(all, options.baseline)};
  std::map<const PhysicalDevice*, std::size_t> places;
  for (std::size_t i = 0; i < report.devices.size(); ++i) places[report.devices[i].device] = i;
  struct Work {
    std::vector<const Row*> rows;
    TrialRows trials;
  };
  std::map<std::string, std::map<std::string, Work>> works;  // By name, then by hash.
  for (const Results& results : all) {
    const std::map<std::string, std::string> hashes = hashes_in(results);
    for (const Row& row : results.rows) {
      Work& work = works[row.workload][hashes.at(row.workload)];
      work.rows.push_back(&row);
      if (const auto place = places.find(&results.device_of(row)); place != places.end())
        work.trials[{place->second, row.requested.quick, row.requested.params}].push_back(&row);
    }
  }
  std::vector<TrialRows*> trials;
  for (auto& [name, versions] : works) {
    for (auto& [hash, work] : versions) {
      const Measure measure = measure_of(work.rows);
      report.workloads.push_back(
          {.label = versions.size() == 1 ? name : fmt::format("{} [{}]", name, hash),
           .about = std::ranges::max(work.rows, {}, &Row::about)->about,
           .measure = measure,
           .topic = topic_of(work.rows, measure)});
      trials.push_back(&work.trials);
    }
  }
  parallel_for(trials.size(), 1, [&](std::size_t begin, std::size_t end) {
    for (std::size_t i = begin; i < end; ++i)
      fill_workload(report, *trials[i], {.wanted = options.wanted, .baseline = report.baseline},
                    report.workloads[i]);
  });
  std::erase_if(report.workloads, [](const ReportedWorkload& each) { return each.trials.empty(); });
  return report;
}

Report only_api(Report report, const std::string& api) {
  for (ReportedWorkload& workload : report.workloads) {
    for (ReportedTrial& trial : workload.trials) {
      std::erase_if(trial.cases, [&](const ReportedCase& each) { return each.row->api != api; });
      for (ReportedCase& each : trial.cases) each.standing.leaders.clear();
    }
    std::erase_if(workload.trials, [](const ReportedTrial& trial) { return trial.cases.empty(); });
    workload.rankings = rank_devices(workload, report.devices);
  }
  return report;
}

}  // namespace cc
