#include "harness/explain/api_gaps.hpp"

#include <deque>

#include "compiler/patch/rewrites.hpp"
#include "harness/job/subresources.hpp"
#include "harness/job/variants.hpp"
#include "support/text.hpp"

namespace cc {
namespace {

constexpr double least_gap = 1.1;
constexpr std::size_t most_gaps_tried = 3;
/// In nanoseconds. Each rewrite is run dozens of times.
constexpr double longest_iteration = 2e8;

RewriteFacts facts_of(const Job& job, const Pass& pass, const PassProfile& profile) {
  RewriteFacts facts;
  for (const LineProfile& line : profile.lines) facts.time_shares[line.location] = line.share;
  for (const ProfileFinding& finding : profile.findings) {
    if (finding.diagnostic.kind == "fence")
      facts.needless_fences.insert(finding.diagnostic.location);
  }
  for (const Step& step : job.steps) {
    const auto* launch = std::get_if<Launch>(&step);
    if (launch == nullptr || job.kernels[launch->kernel].pass != &pass) continue;
    std::set<std::string> names;
    for (const StepAccess& access : step_accesses(job, step)) {
      const std::string& alias_of = job.resource(access.storage).declared.alias_of;
      facts.has_aliases |= !names.insert(alias_of.empty() ? access.storage : alias_of).second;
    }
  }
  return facts;
}

TriedRewrite outcome_of(const Rewrite& rewrite, const VariantPair& pair, const std::string& pass) {
  TriedRewrite tried{.location = rewrite.location, .change = rewrite.change};
  const Row& row = *pair.variant;
  if (!pair.change || row.checked_against == CheckedAgainst::nothing) return tried;
  const auto* before = pass_samples(*pair.first, pass);
  const auto* after = pass_samples(row, pass);
  if (before == nullptr || after == nullptr) return tried;
  tried.original_time = median(*before);
  tried.time = median(*after);
  Change& speed = tried.speed.emplace(change_of(*before, *after));
  // Only the verdict on the whole iteration was confirmed on freshly built programs.
  if (speed.kind == Change::Kind::faster && pair.change->kind != Change::Kind::faster)
    speed.kind = Change::Kind::too_noisy;
  return tried;
}

/// `original` has one case.
std::vector<TriedRewrite> time_rewrites(const Isolation& isolation, Trial original,
                                        const Pass& pass, const std::vector<Rewrite>& rewrites,
                                        const RunOptions& options, const TrialListener& listener) {
  const TemporaryFolder folder;
  std::deque<Workload> variants = {*original.workload};
  become(variants.front(), {.name = "original"});
  for (const Rewrite& rewrite : rewrites) {
    const std::string name = fmt::format("rewrite{}", variants.size());
    const Path file = folder.path() / (name + ".comp");
    write_file(file, rewrite.text);
    become(variants.emplace_back(*original.workload),
           {.name = name, .shader = file, .passes = {pass.label}});
    original.cases.emplace_back(original.cases.front()).variant = &variants.back();
  }
  original.workload = &variants.front();
  const Rows rows = run_trials(isolation, {.trials = {original}, .options = options}, listener);
  std::vector<TriedRewrite> tried;
  for (const VariantPair& pair : variant_pairs(pointers_to(rows))) {
    if (rows.size() == variants.size())
      tried.push_back(outcome_of(rewrites.begin()[pair.variant - &rows[1]], pair, pass.label));
  }
  std::ranges::stable_sort(
      tried, {}, [](const TriedRewrite& each) { return each.helps() ? each.time : HUGE_VAL; });
  return tried;
}

}  // namespace

std::vector<ApiGap> find_api_gaps(const Job& job, const Rows& rows) {
  std::vector<std::string> labels;
  for (const Kernel& kernel : job.kernels) add_once(labels, kernel.pass->label);
  std::vector<ApiGap> gaps;
  for (const std::string& label : labels) {
    std::map<double, const Row*> by_time;
    for (const Row& row : rows) {
      if (const auto* samples = row.did_work() ? pass_samples(row, label) : nullptr)
        by_time[median(*samples)] = &row;
    }
    if (by_time.size() < 2) continue;
    const auto& [fast_time, fast] = *by_time.begin();
    const auto& [slow_time, slow] = *by_time.rbegin();
    if (slow_time > least_gap * fast_time && slow->timer == fast->timer &&
        change_of(*pass_samples(*slow, label), *pass_samples(*fast, label)).is_difference())
      gaps.push_back({.pass = label,
                      .slow_api = slow->api,
                      .fast_api = fast->api,
                      .slow_time = slow_time,
                      .fast_time = fast_time});
  }
  std::ranges::stable_sort(gaps, {},
                           [](const ApiGap& gap) { return gap.fast_time - gap.slow_time; });
  return gaps;
}

void try_rewrites(std::vector<ApiGap>& gaps, const Isolation& isolation, const Trial& trial,
                  const Rows& rows, const Job& job, const TrialProfile& profile, RunOptions options,
                  const TrialListener& listener) {
  options.tuning = Tuning::none;
  options.brief = options.time_passes = true;
  options.energy = options.counts_work = options.checks_shader = false;
  for (std::size_t i = 0; i < gaps.size(); ++i) {
    ApiGap& gap = gaps[i];
    const auto slow = std::ranges::find(rows, gap.slow_api, &Row::api);
    const Kernel& kernel = *std::ranges::find(job.kernels, gap.pass,
                                              [](const Kernel& each) { return each.pass->label; });
    if (is_built_in(job.workload->file) || kernel.ports.contains(gap.slow_api)) {
      gap.why_untried = "it is a built-in shader or your own port";
    } else if (i >= most_gaps_tried || slow->time() > longest_iteration ||
               isolation.interrupted()) {
      gap.why_untried = "that would take too long";
    } else {
      const RewriteFacts facts = facts_of(
          job, *kernel.pass, *std::ranges::find(profile.passes, gap.pass, &PassProfile::label));
      const std::vector<Rewrite> rewrites =
          safe_rewrites(kernel.main.request, kernel.main.shader->interface, facts);
      Trial original = as_run(trial, *slow);
      original.cases = {trial.cases.begin()[slow - rows.begin()]};
      if (!rewrites.empty())
        gap.rewrites =
            time_rewrites(isolation, original, *kernel.pass, rewrites, options, listener);
      if (gap.rewrites.empty()) gap.why_untried = "none applies to this shader";
    }
  }
}

}  // namespace cc
