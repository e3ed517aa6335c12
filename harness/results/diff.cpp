#include "harness/results/diff.hpp"

#include <algorithm>

#include "harness/workload/points.hpp"

namespace cc {
namespace {

using Verdict = CaseDiff::Verdict;

/// The device goes by its name and its place among its namesakes, since IDs follow the machine.
using Family = std::tuple<std::string, std::string, std::string, bool, std::string, std::ptrdiff_t>;

Family family_of(const Results& results, const Row& row) {
  const PhysicalDevice& device = results.device_of(row);
  const auto place =
      std::count_if(results.devices.data(), &device,
                    [&](const PhysicalDevice& other) { return other.name == device.name; });
  return {row.workload, row.variant, row.api, row.requested.quick, device.name, place};
}

/// Whether the second has every value that was asked of the first.
bool meets_request(const Row& asked, const Row& other) {
  return asked.is_own_kernel() == other.is_own_kernel() &&
         std::ranges::includes(other.params, asked.requested.params) &&
         std::ranges::includes(other.axes, asked.requested.axes);
}

/// What neither the tuner nor the user chose, such as a guessed size that grew further in one run.
bool sizes_differ(const Row& before, const Row& after) {
  return before.workload_hash == after.workload_hash && before.tuned == after.tuned &&
         before.params != after.params;
}

/// Whether an output that was verified no longer is.
bool has_lost_check(const Row& before, const Row& after) {
  if (before.checked_against == CheckedAgainst::nothing) return false;
  return after.checked_against == CheckedAgainst::nothing ||
         !std::ranges::all_of(after.unchecked, [&](const std::string& name) {
           return std::ranges::count(before.unchecked, name) != 0;
         });
}

Verdict judge(const Row& before, const Row& after, const Change& change, double noise,
              double threshold) {
  if (before.timer != after.timer || (after.idle && !before.idle)) return Verdict::undecided;
  const double limit = 1 + std::max(noise, threshold);
  // Two times of zero give NaN, which is not over the limit.
  const bool median_is_over = speedup_of_medians(after, before) > limit;
  if (!change.was_compared() || change.kind == Change::Kind::too_few)
    return median_is_over ? Verdict::undecided : Verdict::within_floor;
  const Estimate& ratio = change.slowdown;
  if (median_is_over) return ratio.low > limit ? Verdict::over : Verdict::undecided;
  if (ratio.low > 1 + noise) return Verdict::slower;
  return ratio.high < 1 / (1 + noise) ? Verdict::faster : Verdict::within_floor;
}

void settle(CaseDiff& pair, const Diff& diff) {
  const Row& before = *pair.before;
  const Row& after = *pair.after;
  if (!before.ok() || !after.ok()) {
    pair.verdict = Verdict::neither_ok;
    if (before.ok() != after.ok()) pair.verdict = before.ok() ? Verdict::broken : Verdict::fixed;
  } else if (has_lost_check(before, after)) {
    pair.verdict = Verdict::lost_check;
  } else if (sizes_differ(before, after) && !counts_same_work(before, after)) {
    pair.verdict = Verdict::other_work;
  } else {
    pair.change = change_of(before, after);
    pair.verdict = judge(before, after, *pair.change,
                         run_to_run_noise(before, diff.after->device_of(after).is_cpu),
                         diff.threshold_percent / 100);
  }
}

std::size_t count_of(const Diff& diff, Verdict one, Verdict other) {
  return static_cast<std::size_t>(std::ranges::count_if(diff.cases, [&](const CaseDiff& each) {
    return each.verdict == one || each.verdict == other;
  }));
}

}  // namespace

std::size_t Diff::paired() const {
  return cases.size() - count_of(*this, Verdict::only_old, Verdict::only_new);
}
std::size_t Diff::regressions() const { return count_of(*this, Verdict::broken, Verdict::over); }

bool CaseDiff::is_loss() const {
  // A case that the device could not run anyway is no loss.
  return verdict == Verdict::lost_check ||
         (verdict == Verdict::only_old && before->status != Status::unsupported);
}

bool CaseDiff::fails() const {
  return is_loss() || verdict == Verdict::broken || verdict == Verdict::over ||
         verdict == Verdict::undecided || verdict == Verdict::other_work;
}

std::size_t Diff::losses() const {
  return static_cast<std::size_t>(std::ranges::count_if(cases, &CaseDiff::is_loss));
}

bool Diff::fails() const {
  return std::ranges::any_of(cases, &CaseDiff::fails) || after->interrupted;
}

std::size_t Diff::unjudged() const {
  return count_of(*this, Verdict::undecided, Verdict::other_work);
}

Diff diff_results(const Results& before, const Results& after, double threshold_percent) {
  Diff diff{.before = &before, .after = &after, .threshold_percent = threshold_percent};
  std::map<Family, std::vector<const Row*>> unpaired;
  for (const Row& row : before.rows) unpaired[family_of(before, row)].push_back(&row);
  for (const Row& row : after.rows)
    diff.cases.push_back({.after = &row, .verdict = Verdict::only_new});
  // The same request comes first, so that a default cannot take another's partner.
  for (const bool same_request : {true, false}) {
    for (CaseDiff& pair : diff.cases) {
      const Row& row = *pair.after;
      std::vector<const Row*>& family = unpaired[family_of(after, row)];
      const auto twin = std::ranges::find_if(family, [&](const Row* old) {
        return same_request ? old->requested == row.requested
                            : meets_request(*old, row) && meets_request(row, *old);
      });
      if (pair.before != nullptr || twin == family.end()) continue;
      pair.before = *twin;
      family.erase(twin);
      settle(pair, diff);
    }
  }
  for (const auto& [family, rows] : unpaired) {
    for (const Row* row : rows) diff.cases.push_back({.before = row, .verdict = Verdict::only_old});
  }
  return diff;
}

}  // namespace cc
