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

  /// Nearly all code takes a one-dimensional workgroup to fill its subgroups in order, and all
  /// drivers do. So only workgroups of several dimensions are tried in another order.
  void try_other_lane_order(GroupSchedule& schedule) {
    const auto is_flat = [&](const auto& use) {
      const Plan& plan = job_.loaded().plan();
      const Call& call = plan.calls[plan.commands[use.first].dispatch()->call];
      return std::ranges::count(call.program->info().interface.local_size, 1U) >= 2;
    };
    if (finding_ || !usual_.findings.empty() || !has_comparable_outputs(usual_) ||
        std::ranges::all_of(uses_, is_flat))
      return;
    const Interpretation run = job_.run(
        {.subgroup_size = subgroup_sizes.front(), .lane_order = interpreter::LaneOrder::by_columns},
        schedule);
    if (!has_comparable_outputs(run)) return;
    // Another order of lanes is another order of atomics too, which is no fault.
    const OrderDependences follow_atomics = find_order_dependences(job_.loaded().job());
    for (std::size_t i = 0; i < results_.size(); ++i) {
      const Resource& resource = *results_[i];
      const auto difference = find_difference(resource, outputs_[i], job_.loaded().read(resource));
      if (follow_atomics.contains(resource.name) || !difference || difference->is_within(0x1p-8))
        continue;
      const std::size_t dispatch = last_writer(resource);
      const SourceLocation& place = uses_before(dispatch).front();
      usual_.findings.push_back(
          {.kind = interpreter::Kind::lane_order,
           .key = fmt::format("{}:{} lane order", place.file, place.line),
           .place = place,
           .variable = resource.name,
           .description = fmt::format(
               "The results depend on which invocations are neighbouring lanes of a subgroup, and "
               "no API promises that they run along x. With lanes that run down the columns, {}.",
               describe_with_values(resource, *difference, "its usual values")),
           .fix = "Work out each invocation's position from gl_SubgroupID and "
                  "gl_SubgroupInvocationID, or exchange the values through shared memory.",
           .dispatch = dispatch});
      return;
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
  /// Where invocations race, a run was cut short or a subgroup operation is at fault already, the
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

  /// Those of the last shader, up to that dispatch, which uses subgroups.
  const std::vector<SourceLocation>& uses_before(std::size_t dispatch) const {
    const auto after = uses_.upper_bound(dispatch);
    return (after == uses_.begin() ? after : std::prev(after))->second;
  }

  /// The line is the last use of subgroups up to the symptom, or else the first.
  void blame(std::uint32_t size, std::size_t dispatch, interpreter::Finding symptom) {
    sizes_.insert(size);
    if (finding_) return;
    const std::vector<SourceLocation>& uses = uses_before(dispatch);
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
  comparison.try_other_lane_order(schedule);
  comparison.conclude();
}

}  // namespace cc
