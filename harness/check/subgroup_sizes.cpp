#include "harness/check/subgroup_sizes.hpp"

#include <fmt/format.h>

#include "harness/verify/verify.hpp"

namespace cc {
namespace {

/// The resources that an iteration leaves as its results. One that is last touched by being read
/// may hold a value for each subgroup, and is judged by what is made of it.
std::vector<const Resource*> results_of(LoadedJob& loaded) {
  std::set<const Storage*> consumed;
  for (const Command& command : loaded.plan().commands) {
    if (command.dispatch() == nullptr) continue;
    const Call& call = loaded.plan().calls[command.dispatch()->call];
    const std::vector<Binding>& bindings = call.program->info().interface.bindings;
    for (const Argument& argument : call.arguments) consumed.insert(argument.storage);
    for (std::size_t i = 0; i < bindings.size(); ++i) {
      if (bindings[i].writes) consumed.erase(call.arguments[i].storage);
    }
  }
  std::vector<const Resource*> results;
  for (const Resource& resource : loaded.job().resources) {
    if (resource.written && resource.declared.check.enabled &&
        !consumed.contains(&loaded.storage(resource)))
      results.push_back(&resource);
  }
  return results;
}

bool has_finding(const Interpretation& run, const std::string& key) {
  return std::ranges::count(run.findings, key, &interpreter::Finding::key) != 0;
}

class SizeComparison {
public:
  SizeComparison(InterpretedJob& job, Interpretation& usual)
      : job_(job), usual_(usual), results_(results_of(job.loaded())) {
    for (const Resource* resource : results_) outputs_.push_back(job.loaded().read(*resource));
  }

  void take(std::uint32_t size, const Interpretation& run) {
    const auto own = std::ranges::find_if(run.findings, [&](const interpreter::Finding& finding) {
      return !has_finding(usual_, finding.key);
    });
    if (own != run.findings.end()) {
      blame(size, own->dispatch, *own);
    } else if (run.findings.size() == usual_.findings.size() && has_comparable_outputs(usual_) &&
               has_comparable_outputs(run)) {
      compare_outputs(size);
    }
    if (run.is_stopped || !run.findings.empty()) return;
    // A race is one whatever the size, though a single subgroup may hide it.
    for (const interpreter::Finding& finding : std::vector(usual_.findings)) {
      if (finding.kind == interpreter::Kind::race) continue;
      blame(subgroup_sizes.front(), finding.dispatch, finding);
      explained_.insert(finding.key);
    }
  }

  void conclude() {
    if (!finding_) return;
    std::erase_if(usual_.findings, [&](const interpreter::Finding& finding) {
      return explained_.contains(finding.key);
    });
    finding_->description = fmt::format(
        "The results depend on the subgroup size, which this line uses{}: with {} the shader {}. "
        "{}",
        other_uses_.empty() ? "" : fmt::format(" (see also {})", fmt::join(other_uses_, ", ")),
        fmt::join(sizes_, ", "), explained_.empty() ? "behaves differently than with 32" : "fails",
        finding_->description);
    usual_.findings.push_back(*finding_);
  }

private:
  /// Where threads race, a run was cut short or a subgroup operation is at fault already, the
  /// outputs say nothing more.
  bool has_comparable_outputs(const Interpretation& run) const {
    return !run.is_stopped && (!run.has_read_unknown || !run.findings.empty()) &&
           std::ranges::none_of(run.findings, [&](const interpreter::Finding& finding) {
             const auto uses = uses_.find(finding.dispatch);
             return finding.kind == interpreter::Kind::race ||
                    finding.kind == interpreter::Kind::barrier ||
                    (uses != uses_.end() && std::ranges::count(uses->second, finding.place) != 0);
           });
  }

  /// The line is in the last shader, up to that dispatch, which uses subgroups: the last use up to
  /// the symptom, or else the first.
  void blame(std::uint32_t size, std::size_t dispatch, interpreter::Finding symptom) {
    sizes_.insert(size);
    if (finding_) return;
    const auto after = uses_.upper_bound(dispatch);
    const std::vector<SourceLocation>& uses =
        (after == uses_.begin() ? after : std::prev(after))->second;
    SourceLocation place = uses.front();
    for (const SourceLocation& use : uses) {
      if (use.file == symptom.place.file && use.line <= symptom.place.line) place = use;
    }
    for (const SourceLocation& use : uses) {
      if (use != place && other_uses_.size() < 6)
        other_uses_.push_back(interpreter::name_from(place, use));
    }
    const std::string where =
        symptom.place.file.empty() ? "" : ", on " + interpreter::name_from(place, symptom.place);
    finding_ = symptom;
    finding_->kind = interpreter::Kind::subgroup_size;
    finding_->key = fmt::format("{}:{} subgroups", place.file, place.line);
    finding_->place = place;
    finding_->other = where.empty() ? std::nullopt : std::optional(symptom.place);
    finding_->description = fmt::format("With {}{}: {}", size, where, symptom.description);
    finding_->fix =
        "Use gl_SubgroupSize and gl_NumSubgroups rather than a constant, and size arrays for "
        "subgroups of 4.";
  }

  void compare_outputs(std::uint32_t size) {
    for (std::size_t i = 0; i < results_.size(); ++i) {
      const Resource& resource = *results_[i];
      const Bytes found = job_.loaded().read(resource);
      const auto difference = find_difference(resource, outputs_[i], found);
      // Sums that are taken in another order round otherwise.
      if (!difference || difference->is_within(0x1p-8)) continue;
      blame(
          size, last_writer(resource),
          {.variable = resource.name,
           .description = describe_with_values(resource, *difference, "its values with 32") + "."});
      return;
    }
  }

  std::size_t last_writer(const Resource& resource) {
    const Plan& plan = job_.loaded().plan();
    std::size_t position = plan.commands.size() - 1;
    for (; position != 0; --position) {
      const Dispatch* dispatch = plan.commands[position].dispatch();
      if (dispatch != nullptr &&
          std::ranges::count(plan.calls[dispatch->call].arguments, &job_.loaded().storage(resource),
                             &Argument::storage) != 0)
        break;
    }
    return position;
  }

  InterpretedJob& job_;
  Interpretation& usual_;
  std::map<std::size_t, std::vector<SourceLocation>> uses_ = job_.subgroup_uses();
  std::vector<std::string> other_uses_;
  std::vector<const Resource*> results_;
  std::vector<Bytes> outputs_;
  std::set<std::uint32_t> sizes_;
  std::set<std::string> explained_;
  std::optional<interpreter::Finding> finding_;
};

}  // namespace

void compare_subgroup_sizes(InterpretedJob& job, GroupSchedule& schedule, Interpretation& usual) {
  SizeComparison comparison(job, usual);
  for (const std::uint32_t size : std::span(subgroup_sizes).subspan(1)) {
    const Interpretation run = job.run({.subgroup_size = size}, schedule);
    comparison.take(size, run);
    if (!run.is_stopped) continue;
    usual.skipped.insert(fmt::format(
        "The run with subgroups of {} had to be stopped, so no further size was tried.", size));
    break;
  }
  comparison.conclude();
}

}  // namespace cc
