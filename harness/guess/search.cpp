#include "harness/guess/search.hpp"

#include <cmath>

#include "harness/guess/alternatives.hpp"
#include "harness/guess/enlargement.hpp"
#include "support/text.hpp"

namespace cc {
namespace {

// In additions, of which a core does about a thousand million a second.
constexpr std::size_t search_budget = std::size_t{700} << 20U;
constexpr std::size_t total_budget = std::size_t{1000} << 20U;
constexpr std::size_t first_group_limit = std::size_t{100} << 20U;
constexpr std::size_t least_group_limit = std::size_t{4} << 20U;

constexpr std::size_t most_resource_bytes = std::size_t{64} << 20U;

struct Attempt {
  Workload workload;  ///< Before its enlargements.
  Enlargements enlargements;
  bool is_size_fixed = false;
  Judgement judgement;
  double score = 0;
};

Workload enlarged(const Attempt& attempt) {
  return with_enlargements(attempt.workload, attempt.enlargements);
}

double value_of(const Param& param) { return evaluate(param.values.front(), {}); }

Params full_size(const Workload& workload) {
  Params params;
  for (const Param& param : workload.params) params[param.name] = value_of(param);
  return params;
}

class Search {
public:
  Search(const Draft& draft, ShaderCache& shaders) : draft_(draft), judge_(draft, shaders) {}

  SearchResult run(const Workload& start, bool keeps_if_useful) {
    best_ = {.workload = start};
    try_out(best_);
    if (best_.judgement.could_run && !(keeps_if_useful && best_.judgement.is_useful())) {
      alternatives_ = alternatives_for(draft_);
      bool has_improved = true;
      while (has_improved && can_go_on()) has_improved = try_each() || try_combinations();
      drop_spare_enlargements();
      choose_size();
    }
    return result();
  }

private:
  bool can_go_on() const {
    const Judgement& best = best_.judgement;
    return judge_.cost() < search_budget &&
           (best.is_in_trouble() || !best.coverage.one_sided.empty());
  }

  /// The first step of the growth that has several workgroups along each axis.
  Params small_size(const Attempt& attempt) const {
    Params params = full_size(attempt.workload);
    if (attempt.is_size_fixed) return params;
    for (const DraftPass& pass : draft_.passes) {
      const Grid& grid = pass.grid;
      double& size = params.at(grid.param);
      const Growth growth = grid.growth(size);
      const bool is_one_group = growth.first < static_cast<double>(2 * grid.unit);
      size = std::min(size, growth.first * (is_one_group ? growth.factor : 1));
    }
    return params;
  }

  bool enlarge(Attempt& attempt, const Params& params) const {
    return enlarge_overrun(draft_, attempt.workload, params, attempt.judgement.overruns,
                           attempt.enlargements);
  }

  std::size_t group_limit() const {
    if (history_.empty()) return first_group_limit;
    const Judgement& best = best_.judgement;
    return best.has_ended && best.changed != 0
               ? std::min(least_group_limit + (4 * best.group_cost), first_group_limit)
               : 4 * least_group_limit;
  }

  /// Making a parser takes far longer than running one, so the attempts share those of uniforms.
  Judgement judge(Workload workload, const Params& params, std::size_t limit) {
    const auto for_each_value = [&](const auto& visit) {
      for (Pass& pass : workload.passes) {
        for (auto& [name, values] : pass.uniforms) std::ranges::for_each(values, visit);
      }
    };
    for_each_value([&](Expr& value) {
      if (const auto known = parsers_.find(value.text); known != parsers_.end())
        value.parsed = known->second;
    });
    Judgement judgement = judge_.judge(workload, params, limit);
    for_each_value([&](const Expr& value) {
      if (value.parsed) parsers_.try_emplace(value.text, value.parsed);
    });
    return judgement;
  }

  void try_out(Attempt& attempt) {
    const Params params = small_size(attempt);
    const std::size_t limit = group_limit();
    attempt.judgement = judge(enlarged(attempt), params, limit);
    for (int round = 0; round < 2 && judge_.cost() < search_budget; ++round) {
      if (!enlarge(attempt, params)) break;
      attempt.judgement = judge(enlarged(attempt), params, limit);
    }
    // A sample may have missed the two workgroups that race.
    if (attempt.judgement.is_sampled && &attempt != &best_) {
      for (const interpreter::Finding& finding : best_.judgement.findings) {
        if (finding.kind == interpreter::Kind::race && !finding.is_in_shared_memory &&
            !best_.judgement.is_sampled && attempt.judgement.find(finding.key) == nullptr)
          attempt.judgement.findings.push_back(finding);
      }
    }
    attempt.score = attempt.judgement.score();
    if (&attempt == &best_) history_.push_back(attempt.judgement);
  }

  /// Whether the attempt has lost a finding of the best guess in a way that proves nothing.
  bool hides_a_finding(const Judgement& attempt, Masking may_hide) const {
    return std::ranges::any_of(best_.judgement.findings, [&](const interpreter::Finding& finding) {
      return attempt.find(finding.key) == nullptr &&
             (may_hide == Masking::any_fault ||
              (may_hide == Masking::races && finding.kind == interpreter::Kind::race));
    });
  }

  /// Whether it has a finding on a line that the best guess runs cleanly.
  bool spoils_a_line(const Judgement& attempt) const {
    const Judgement& best = best_.judgement;
    return best.is_useful() && attempt.findings.size() > best.findings.size() &&
           std::ranges::any_of(attempt.findings, [&](const interpreter::Finding& finding) {
             return best.find(finding.key) == nullptr &&
                    best.coverage.lines_run.contains(finding.place);
           });
  }

  /// Returns whether the changes, made together, give a better guess. If so, it is kept.
  bool try_changes(const std::vector<const Alternative*>& changes) {
    Attempt attempt{.workload = best_.workload,
                    .enlargements = best_.enlargements,
                    .is_size_fixed = best_.is_size_fixed};
    Masking may_hide = Masking::nothing;
    bool is_last_resort = false;
    for (const Alternative* change : changes) {
      change->apply(attempt.workload);
      may_hide = std::max(may_hide, change->may_hide);
      is_last_resort |= change->is_last_resort;
      attempt.is_size_fixed |= change->fixes_size;
      if (change->fixes_size) attempt.enlargements.clear();
      if (changes.size() == 1) ever_tried_.insert(change);
    }
    if (attempt.workload == best_.workload) return false;
    try_out(attempt);
    // A few invocations alone seldom race or overrun anything.
    if (4 * attempt.judgement.changed < best_.judgement.changed && best_.judgement.is_useful() &&
        !attempt.judgement.is_sampled && !attempt.is_size_fixed)
      may_hide = std::max(may_hide, Masking::races);
    if (hides_a_finding(attempt.judgement, may_hide)) return false;
    const bool is_better =
        attempt.score > best_.score + 1e-9 && !spoils_a_line(attempt.judgement) &&
        (!is_last_resort || attempt.judgement.soundness() > best_.judgement.soundness() + 0.05);
    if (is_better || may_hide == Masking::nothing) history_.push_back(attempt.judgement);
    if (is_better) best_ = std::move(attempt);
    return is_better;
  }

  /// Whether a change of the grid, or of an input that reaches the line, might alter what it does.
  bool reaches(const Alternative& change, std::size_t line, bool only_addresses) const {
    const InputRoles& roles = draft_.passes[change.pass].roles;
    const auto& by_line = only_addresses ? roles.address_inputs_of_line : roles.inputs_of_line;
    const auto inputs = by_line.find(line);
    return change.inputs.empty() ||
           (inputs != by_line.end() && std::ranges::any_of(change.inputs, [&](const InputId& id) {
              return inputs->second.contains(id);
            }));
  }

  bool reaches(const Alternative& change, const interpreter::Finding& finding) const {
    using enum interpreter::Kind;
    return reaches(change, finding.place.line,
                   finding.kind == out_of_bounds || finding.kind == race);
  }

  /// The alternatives that might help the best guess. Those that reach its faults come first.
  std::vector<const Alternative*> promising(bool only_direct) const {
    const Judgement& best = best_.judgement;
    // Data-flow analysis does not see what an input decides through an earlier branch.
    only_direct |= !best.is_in_trouble() && best.coverage.lines_missed.empty();
    std::multimap<std::size_t, const Alternative*> by_priority;
    for (const Alternative& each : alternatives_) {
      if (each.is_last_resort && !best.is_in_trouble()) continue;
      const bool may_cure = std::ranges::any_of(
          best.findings, [&](const interpreter::Finding& fault) { return reaches(each, fault); });
      const bool may_cover = std::ranges::any_of(
          best.coverage.one_sided,
          [&](const SourceLocation& branch) { return reaches(each, branch.line, false); });
      if (!may_cure && !may_cover && only_direct) continue;
      std::size_t priority = each.rank;
      if (!may_cure) priority = may_cover ? 3 + each.rank : 7 + (3 * each.rank);
      if (each.is_last_resort && !each.inputs.empty() && best.changed != 0) priority += 12;
      by_priority.emplace(priority, &each);
    }
    std::vector<const Alternative*> list;
    list.reserve(by_priority.size());
    for (const auto& [priority, each] : by_priority) list.push_back(each);
    return list;
  }

  bool try_each() {
    std::set<const Alternative*> tried;
    bool has_improved = false;
    for (bool is_stale = true; std::exchange(is_stale, false);) {
      for (const Alternative* each : promising(false)) {
        if (!can_go_on()) break;
        is_stale = tried.insert(each).second && try_changes({each});
        if (is_stale) break;
      }
      has_improved |= is_stale;
    }
    return has_improved;
  }

  /// A condition such as `a > 1 && b == 2` may need several changes at once.
  bool try_combinations() {
    const Judgement& best = best_.judgement;
    if (best.is_useful() && best.findings.empty() && best.coverage.lines_missed.empty())
      return false;
    const std::vector<const Alternative*> list = promising(best.is_useful());
    const std::size_t attempts = std::min<std::size_t>(list.size() * list.size() / 4, 150);
    for (std::size_t i = 0; i < attempts && can_go_on(); ++i) {
      std::vector<const Alternative*> changes(2 + (i % 3));
      for (const Alternative*& change : changes) change = list[scramble(++draws_) % list.size()];
      if (try_changes(changes)) return true;
    }
    return false;
  }

  /// A value that was later replaced may have been the reason for one.
  void drop_spare_enlargements() {
    if (history_.size() == 1 || best_.enlargements.empty() || judge_.cost() > total_budget) return;
    Attempt attempt{.workload = best_.workload, .is_size_fixed = best_.is_size_fixed};
    attempt.judgement = judge_.judge(attempt.workload, small_size(attempt), group_limit());
    if (enlarge(attempt, small_size(attempt))) try_out(attempt);
    attempt.score = attempt.judgement.score();
    if (attempt.score >= best_.score) best_ = std::move(attempt);
  }

  /// Whether a sample of workgroups shows no fault at that size that the small grid lacks.
  bool is_as_good(const Workload& workload, const Params& params) {
    const Judgement& small = best_.judgement;
    const Judgement large = judge_.judge(workload, params, first_group_limit / 4);
    // A loop over all elements is long at full size, and the run's own growth allows for that.
    if (!large.has_ended) return large.could_run;
    return large.overruns.size() <= small.overruns.size() &&
           std::ranges::all_of(large.findings, [&](const interpreter::Finding& finding) {
             return small.find(finding.key) != nullptr || !finding.is_often_caused_by_inputs() ||
                    (finding.kind == interpreter::Kind::race && small.is_sampled);
           });
  }

  void choose_size() {
    const DraftPass& pass = draft_.passes.front();
    const Workload workload = enlarged(best_);
    Params params = full_size(workload);
    const double full = params.at(pass.grid.param);
    const double small = small_size(best_).at(pass.grid.param);
    std::set<double, std::greater<>> sizes;
    for (double size = small; size <= full;) {
      sizes.insert(size);
      size *= pass.grid.growth(full).factor;
    }
    for (const double size : sizes_in_source(pass)) {
      if (size > small && size < full) sizes.insert(size);
    }
    double& size = params.at(pass.grid.param);
    bool has_failed = false;
    for (const double each : sizes) {
      size = each;
      if (size == small) break;
      const std::size_t bytes = judge_.largest_resource(workload, params);
      if (bytes > most_resource_bytes) continue;
      // Where there is no time to try a size, it is trusted unless a larger one has failed.
      const bool can_try = judge_.cost() + (6 * bytes) < total_budget && best_.judgement.has_ended;
      if (can_try ? is_as_good(workload, params) : !has_failed) break;
      has_failed = true;
    }
    best_.workload.params.front().values = {literal(format_number(size))};
  }

  /// Why the guess may be the cause of its finding; empty if it is the shader's.
  std::string doubt_about(const interpreter::Finding& finding) const {
    const bool is_avoided = std::ranges::any_of(history_, [&](const Judgement& other) {
      const bool is_fair = finding.is_often_caused_by_inputs() ||
                           other.coverage.outcomes_seen >= best_.judgement.coverage.outcomes_seen;
      return other.is_useful() && is_fair && other.find(finding.key) == nullptr &&
             other.coverage.lines_run.contains(finding.place) &&
             (finding.kind != interpreter::Kind::race || !other.is_sampled);
    });
    if (is_avoided)
      return "Other plausible inputs avoid this, so the guessed ones are the likely cause.";
    const bool has_untried = std::ranges::any_of(alternatives_, [&](const Alternative& each) {
      return !ever_tried_.contains(&each) && each.may_hide == Masking::nothing &&
             reaches(each, finding);
    });
    return finding.is_often_caused_by_inputs() && has_untried
               ? "There was no time to try every plausible input, so the guessed ones may be the "
                 "cause."
               : "";
  }

  SearchResult result() const {
    const Judgement& best = best_.judgement;
    const interpreter::CodeCoverage& coverage = best.coverage;
    SearchResult found{.workload = enlarged(best_),
                       .judgement = best,
                       .is_size_fixed = best_.is_size_fixed,
                       .evidence = {.lines_run = coverage.lines_run.size(),
                                    .lines_missed = coverage.lines_missed}};
    for (const interpreter::Finding& finding : best.findings)
      found.evidence.findings[finding.key] = doubt_about(finding);
    if (best.is_useful()) {
      for (const SourceLocation& line : coverage.lines_run)
        found.evidence.settled_lines.insert(line.line);
      for (const SourceLocation& line : coverage.one_sided)
        found.evidence.settled_lines.erase(line.line);
    }
    std::set<SourceLocation> bypassed;
    for (const Judgement& other : history_) {
      for (const interpreter::Finding& finding : other.findings) {
        if (coverage.lines_missed.contains(finding.place) && bypassed.insert(finding.place).second)
          found.bypassed.push_back(finding);
      }
    }
    return found;
  }

  const Draft& draft_;
  GuessJudge judge_;
  std::map<std::string, std::shared_ptr<Formula>> parsers_;  ///< By their text.
  std::vector<Alternative> alternatives_;
  Attempt best_;
  std::vector<Judgement> history_;  ///< Of every plausible guess so far.
  std::set<const Alternative*> ever_tried_;
  std::uint64_t draws_ = 0;
};

}  // namespace

SearchResult search_for_guess(const Draft& draft, const Workload& start, bool keeps_if_useful,
                              ShaderCache& shaders) {
  return Search(draft, shaders).run(start, keeps_if_useful);
}

}  // namespace cc
