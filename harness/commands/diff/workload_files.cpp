#include "harness/commands/diff/workload_files.hpp"

#include <fmt/ranges.h>

#include "harness/barriers/barrier_wording.hpp"
#include "harness/commands/diff/workload_diff_report.hpp"
#include "harness/job/resolve.hpp"
#include "harness/report/model/row_format.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace cc {
namespace {

std::array<std::string, 2> side_names(const std::vector<Workload>& workloads) {
  const std::optional<RecordingDriver>& first = workloads[0].recorded;
  const std::optional<RecordingDriver>& second = workloads[1].recorded;
  if (first && second && first->api != second->api)
    return {api_title(first->api), api_title(second->api)};
  return {workloads[0].file.generic_string(), workloads[1].file.generic_string()};
}

/// A capture is timed on the API that it was made on, where the device has that.
Trial on_own_api(Trial trial, const std::string& usual) {
  const auto& recorded = trial.workload->recorded;
  const auto on = [&](const std::string& api) {
    return std::ranges::find_if(trial.cases,
                                [&](const Case& each) { return each.backend->name() == api; });
  };
  const auto own =
      recorded && on(recorded->api) != trial.cases.end() ? on(recorded->api) : on(usual);
  trial.cases = {*own};
  return trial;
}

/// A replay has the right barriers, so it cannot show what a missing one does.
void warn_of_missing_barriers(const Trial& trial, const std::string& side, ShaderCache& shaders,
                              WorkloadDiff& diff) {
  const Workload& workload = *trial.workload;
  const Job job = resolve(
      workload, params_at(workload, trial.point, scale_for(workload, *trial.device)), shaders);
  for (const BarrierReview& review : review_barriers(job, shaders).list) {
    if (!review.missing.empty())
      diff.warnings.push_back(
          fmt::format("{} lacks a barrier, so the program itself may get other results. {}", side,
                      missing_barrier_diagnostic(review).sentences()));
  }
}

}  // namespace

int diff_workload_files(Context& context) {
  const Options& options = context.options;
  std::vector<Workload> workloads;
  workloads.reserve(options.files.size());
  for (const Path& file : options.files) workloads.push_back(context.open(file, options.shader));
  workloads = with_hashes(context.validated(workloads));
  const OutputKind kind = options.out.extension() == ".html" ? OutputKind::html : OutputKind::junit;
  context.approve_out(kind);
  const DeviceInventory inventory = context.inventory();
  const PhysicalDevice& device = *select_devices(inventory.devices, options.device).front();
  DiffOutcome outcome{.sides = side_names(workloads)};
  DiffTrials request{.options = options.run.device, .sides = outcome.sides};
  // A wrong count of workgroups, or one that is tried in its place, must not take the device down.
  request.options.robust = true;
  for (const Workload& workload : workloads) {
    Point point =
        points_of(workload, options.overrides, options.quick, scale_for(workload, device)).back();
    point.in_sweep = false;
    request.trials.push_back({.workload = &workload,
                              .point = point,
                              .device = &device,
                              .cases = cases_for(device, options.backends, {})});
  }
  context.terminal.show_progress("comparing the passes");
  const Outcome end = IsolatedTask(context.isolation, request)
                          .wait(options.run.timeout, [&](const Message& message) {
                            outcome.diff = std::get<WorkloadDiff>(message);
                          });
  if (!end.failure.empty()) throw Error("the two workloads could not be compared: {}", end.failure);
  RunTrials timing{.options = options.run};
  timing.options.time_passes = timing.options.brief = true;
  timing.options.energy = timing.options.counts_work = false;
  for (std::size_t side = 0; side < 2; ++side) {
    warn_of_missing_barriers(request.trials[side], outcome.sides.at(side), context.shaders,
                             outcome.diff);
    if (!outcome.diff.difference.empty()) continue;
    timing.trials = {on_own_api(request.trials[side], outcome.diff.api)};
    const Row& row = outcome.rows.emplace_back(
        run_trials(context.isolation, timing, context.terminal.progress_listener()).at(0));
    if (!row.ok())
      outcome.diff.warnings.push_back(
          fmt::format("{} has no times: {}", outcome.sides.at(side), row.reason));
  }
  if (!options.out.empty())
    context.deliver(kind, kind == OutputKind::html ? workload_diff_page(outcome)
                                                   : workload_diff_junit(outcome));
  options.format == "json" ? context.terminal.print(workload_diff_json(outcome))
                           : context.terminal.print(workload_diff_document(outcome));
  return outcome.diff.difference.empty() ? 0 : 1;
}

}  // namespace cc
