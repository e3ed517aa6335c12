#include "harness/report/model/answers.hpp"

#include <fmt/format.h>

#include "harness/report/model/device_rankings.hpp"
#include "support/text.hpp"

namespace cc {
namespace {

struct PlacedCase {
  const ReportedWorkload* workload = nullptr;
  const ReportedTrial* trial = nullptr;
  const ReportedCase* reported = nullptr;

  const Row& row() const { return *reported->row; }
  double share() const { return row().percent_of_peak.value_or(0); }
  double factor() const { return reported->standing.factor; }
  std::string where() const {
    return workload->label + (trial->point.empty() ? "" : " (" + trial->point + ")");
  }
};

std::string peak_reached(const PlacedCase& best) {
  const Row& row = best.row();
  std::string roof = row.memory == MemoryLevel::shared ? "shared memory" : "memory";
  if (row.bound == Roof::compute) roof = name_of(row.precision.value_or(Precision::fp32));
  const std::string& peak = best.reported->peak;
  return fmt::format("{:.1f}% of the {}{} peak{}", best.share(),
                     peak.ends_with("(unverified)") ? "unverified " : "", roof,
                     peak.find(on_the_units_used) == std::string::npos ? "" : on_the_units_used);
}

/// `bests` has the best case of each workload.
std::string peaks_answer(std::vector<PlacedCase> bests) {
  if (bests.empty()) return "Nothing was timed.";
  if (bests.size() == 1) {
    const PlacedCase& only = bests.front();
    return fmt::format(
        "The best result of {} is {}, {}.", only.workload->label, only.reported->figure.text(),
        only.row().percent_of_peak                    ? "which is " + peak_reached(only)
        : share_of_peak(only.row()) == "peak unknown" ? "and the peak that limits it is unknown"
                                                      : "and no peak applies to it");
  }
  std::erase_if(bests, [](const PlacedCase& each) { return !each.row().percent_of_peak; });
  std::string caveat;
  if (const auto doubted = std::erase_if(
          bests, [](const PlacedCase& each) { return !has_plausible_share(each.row()); }))
    caveat = fmt::format(" That leaves out {} whose rate is above the assumed peak.",
                         counted(doubted, "workload"));
  if (bests.empty()) return "No known peak applies to these workloads." + caveat;
  std::ranges::stable_sort(bests, std::greater{}, &PlacedCase::share);
  std::vector<std::string> reached;
  // The highest share of an fp32 peak may be that of a single compute unit, so the rate decides.
  const auto fp32_rate = [](const PlacedCase& each) {
    const bool is_fp32 =
        each.workload->topic == Topic::arithmetic && each.row().precision == Precision::fp32;
    return is_fp32 ? each.row().gflops.value_or(0) : 0.0;
  };
  if (const PlacedCase best = std::ranges::max(bests, {}, fp32_rate); fp32_rate(best) > 0)
    reached.push_back(peak_reached(best));
  const auto streaming = std::ranges::find(
      bests, Topic::memory, [](const PlacedCase& each) { return each.workload->topic; });
  if (streaming != bests.end()) reached.push_back(peak_reached(*streaming));
  if (reached.empty()) reached.push_back(peak_reached(bests.front()));
  constexpr double near = 80;
  const auto near_ones =
      std::ranges::count_if(bests, [](const PlacedCase& each) { return each.share() >= near; });
  return fmt::format(
      "It reaches {}. Of {} with a known peak, {} {} {:.0f}% of it. The lowest is {}, at {}.{}",
      fmt::join(reached, " and "), counted(bests.size(), "workload"),
      near_ones == 0 ? "none" : std::to_string(near_ones), near_ones > 1 ? "reach" : "reaches",
      near, bests.back().workload->label, format_share(bests.back().share()), caveat);
}

/// "in 3, by up to 1.28x in copy".
std::string how_often(const std::vector<PlacedCase>& cases) {
  const PlacedCase most = std::ranges::max(cases, {}, &PlacedCase::factor);
  return fmt::format("in {}, by {}{}x in {}", cases.size(), cases.size() > 1 ? "up to " : "",
                     format_rate(most.factor()), most.where());
}

std::string apis_answer(const std::vector<PlacedCase>& cases, const std::string& api) {
  using enum ApiStanding::Kind;
  // A comparison is of the APIs on one variant in one trial.
  std::map<std::pair<const ReportedTrial*, std::string>, ApiStanding::Kind> outcomes;
  std::map<std::pair<std::size_t, std::string>, std::vector<PlacedCase>> leads;
  std::vector<PlacedCase> lags;
  for (const PlacedCase& each : cases) {
    const ApiStanding::Kind kind = each.reported->standing.kind;
    if (kind == not_compared) continue;
    // The fastest case tells how the comparison ended, unless the filter has left it out.
    auto& outcome = outcomes.try_emplace({each.trial, each.row().variant}, kind).first->second;
    outcome = std::min(outcome, kind);
    if (kind == fastest)
      leads[{api_place(each.row().api), api_title(each.row().api)}].push_back(each);
    if (kind == slower) lags.push_back(each);
  }
  if (outcomes.empty()) return "No two APIs were timed on the same work.";
  if (outcomes.size() == 1) {
    const auto& [trial, variant] = outcomes.begin()->first;
    for (const Verdict& verdict : trial->verdicts) {
      if (!verdict.is_of_variant && verdict.subject->variant == variant)
        return "Verdict: " + verdict.text + ".";
    }
  }
  const auto count = [&](ApiStanding::Kind kind) {
    return std::ranges::count_if(outcomes, [&](const auto& each) { return each.second == kind; });
  };
  std::string text = fmt::format("The APIs are level in {} of {}.", count(level),
                                 counted(outcomes.size(), "comparison"));
  if (count(undecided) != 0) text += fmt::format(" No lead is clear in {}.", count(undecided));
  if (count(among_fastest) != 0)
    text +=
        fmt::format(" {} the lead in {}.", api.empty() ? "Two share" : api_title(api) + " shares",
                    count(among_fastest));
  for (const auto& [name, own] : leads)
    text += fmt::format(" {} leads {}.", name.second, how_often(own));
  if (lags.empty()) return text;
  if (!api.empty())
    return fmt::format("{} {} is slower {}.", text, api_title(api), how_often(lags));
  const PlacedCase worst = std::ranges::max(lags, {}, &PlacedCase::factor);
  return fmt::format("{} The widest gap is in {}, where {} is {}x slower than the fastest.", text,
                     worst.where(), api_label(worst.row()), format_rate(worst.factor()));
}

std::string faults_answer(const std::vector<PlacedCase>& cases) {
  CaseTally tally;
  for (const PlacedCase& each : cases) tally.add(each.row());
  const std::size_t timed = tally.by_status[Status::ok];
  std::string text = "Nothing was wrong.";
  if (const auto fault =
          std::ranges::find_if(cases, [](const PlacedCase& each) { return each.row().is_fault(); });
      fault != cases.end()) {
    text = fmt::format("Yes, {} wrong and {} failed. The first is {} on {}.",
                       tally.by_status[Status::wrong], tally.by_status[Status::failed],
                       fault->where(), case_label(fault->row()));
  } else if (tally.unchecked != 0 || timed == 0) {
    text = "Nothing that was checked was wrong.";
  }
  text += fmt::format(" {} of {} passed verification", timed - tally.unchecked,
                      counted(tally.cases, "case"));
  for (const auto& [count, word] : {std::pair{tally.unchecked, "unchecked"},
                                    {tally.by_status[Status::unsupported], "unsupported"},
                                    {tally.warned, "marked with a warning"}}) {
    if (count != 0) text += fmt::format("; {} {} {}", count, count == 1 ? "is" : "are", word);
  }
  return text + ".";
}

std::string speed_word(Change::Kind kind, const std::string& first) {
  if (kind == Change::Kind::faster || kind == Change::Kind::slower)
    return name_of(kind) + " than " + first;
  return kind == Change::Kind::level ? "level with " + first
                                     : "not clearly faster or slower than " + first;
}

/// Of one variant's cases that have a counterpart in the first variant.
VariantAnswer variant_answer(const Report& report, const std::vector<PlacedCase>& cases) {
  const Row& any = cases.front().row();
  VariantAnswer answer;
  std::map<std::string, std::vector<std::string>> places;  // By the word for its speed.
  std::vector<std::string> faulty;
  bool is_blamed = false;
  bool is_checked = true;
  bool is_any_checked = false;
  for (const PlacedCase& each : cases) {
    const Row& row = each.row();
    std::string place = api_label(row);
    if (report.devices.size() > 1) place += " on " + report.devices[each.trial->device].label;
    if (!row.requested.params.empty()) place += " at " + each.trial->point;
    const Comparison comparison = each.reported->against_variant.value_or(Comparison{});
    answer.details.push_back(
        fmt::format("{}: {}.", place, row.ok() ? comparison.text : each.reported->notes.front()));
    if (row.is_fault()) faulty.push_back(place);
    is_blamed = is_blamed || (row.is_fault() && !row.disputed);
    if (!row.ok()) continue;
    is_any_checked = is_any_checked || row.checked_against != CheckedAgainst::nothing;
    is_checked = is_checked && unchecked_note(row).empty();
    places[speed_word(comparison.change.kind, any.first_variant)].push_back(place);
  }
  std::vector<std::string> speeds;
  speeds.reserve(places.size());
  for (const auto& [word, where] : places)
    speeds.push_back(fmt::format("{} on {}", word, fmt::join(where, ", ")));
  answer.is_faulty = !faulty.empty();
  if (answer.is_faulty) {
    answer.headline =
        fmt::format("{} {} on {}.", any.variant,
                    is_blamed ? "is not right" : "gives other results than " + any.first_variant,
                    fmt::join(faulty, ", "));
  } else if (!is_any_checked) {
    answer.is_faulty = true;
    answer.headline =
        speeds.empty()
            ? any.variant + " could not run."
            : fmt::format("No output of {} could be checked, so it is not known to be right.",
                          any.variant);
  } else {
    answer.headline = fmt::format(
        "{} is {}. {}", any.variant, fmt::join(speeds, "; it is "),
        is_checked ? "Its results are still right." : "Not all of its results could be checked.");
  }
  return answer;
}

}  // namespace

std::optional<Answers> answers_for(std::span<const ReportedWorkload> workloads, std::size_t device,
                                   const std::string& api) {
  std::vector<PlacedCase> cases;
  std::vector<PlacedCase> bests;
  for (const ReportedWorkload& workload : workloads) {
    const auto ranking =
        std::ranges::lower_bound(workload.rankings, device, {}, &DeviceRanking::device);
    for (const ReportedTrial& trial :
         std::ranges::equal_range(workload.trials, device, {}, &ReportedTrial::device)) {
      for (const ReportedCase& each : trial.cases) {
        cases.push_back({.workload = &workload, .trial = &trial, .reported = &each});
        if (each.row == ranking->best) bests.push_back(cases.back());
      }
    }
  }
  if (cases.empty()) return std::nullopt;
  return Answers{.peaks = peaks_answer(bests),
                 .apis = apis_answer(cases, api),
                 .faults = faults_answer(cases)};
}

std::vector<VariantAnswer> variant_answers(const Report& report) {
  std::vector<std::vector<PlacedCase>> variants;
  std::map<std::pair<const ReportedWorkload*, std::string>, std::size_t> places;
  report.for_each_case([&](const ReportedWorkload& workload, const ReportedTrial& trial,
                           const ReportedCase& each) {
    if (!each.against_variant) return;
    const auto [entry, is_new] =
        places.try_emplace({&workload, each.row->variant}, variants.size());
    if (is_new) variants.emplace_back();
    variants[entry->second].push_back({.workload = &workload, .trial = &trial, .reported = &each});
  });
  std::vector<VariantAnswer> answers;
  answers.reserve(variants.size());
  for (const std::vector<PlacedCase>& cases : variants)
    answers.push_back(variant_answer(report, cases));
  return answers;
}

}  // namespace cc
