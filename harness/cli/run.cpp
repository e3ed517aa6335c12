// `compare [FILE...]`, and `ab` and `tune`, which differ from it in their options.

#include "harness/cli/commands.hpp"
#include "harness/cli/measuring.hpp"
#include "harness/cli/selection.hpp"
#include "harness/cli/watch.hpp"
#include "harness/measure/case_run.hpp"
#include "harness/report/row_format.hpp"
#include "harness/verify/side_by_side.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace cc {
namespace {

int show(Context& context, const std::vector<Trial>& trials) {
  if (trials.size() != 1)
    throw InputError("--show takes one workload at one size, and {} were chosen", trials.size());
  const Trial& trial = trials.front();
  const RunOptions& options = context.options.run;
  shown_image(
      resolve(*trial.workload,
              params_at(*trial.workload, trial.point, scale_for(*trial.workload, *trial.device)),
              context.shaders));
  ShowOutputs request{.trial = trial, .options = options.device};
  for (const Case& which : trial.cases)
    request.titles.push_back(case_label(blank_row(trial, which)));
  const Outcome outcome =
      IsolatedTask(context.isolation, request).wait(options.timeout, [&](const Message& message) {
        context.terminal.print(printable(std::get<Notice>(message).text) + "\n");
      });
  if (!outcome.failure.empty() && !context.isolation.interrupted())
    throw Error("{}", outcome.failure);
  return 0;
}

void prepare_tuning(RunTrials& request) {
  const Trial& first = request.trials.front();
  if (free_tunables(first, first.cases.front()).empty())
    throw InputError("{} has nothing to tune: {}", first.workload->name,
                     first.workload->tune.empty()
                         ? "a workload file lists the candidates, as in [tune] GROUP = [64, 128]"
                         : "--set fixes all of its [tune] table");
  std::size_t cases = 0;
  for (const Trial& trial : request.trials) cases += trial.cases.size();
  if (auto& budget = request.options.search.budget) *budget /= static_cast<double>(cases);
}

/// Every variant must have run somewhere, and nothing may have gone wrong.
bool is_success(const Rows& rows) {
  const auto variants = by_variant(pointers_to(rows));
  return !rows.empty() && std::ranges::none_of(rows, &Row::is_fault) &&
         std::ranges::all_of(variants,
                             [](const auto& own) { return std::ranges::any_of(own, &Row::ok); });
}

/// Throws Error if a variant ran, and none of its outputs could be compared with the first's.
void require_variants_compared(const Rows& rows) {
  for (const Row& row : rows) {
    if (row.ok() && !row.first_variant.empty() && row.checked_against == CheckedAgainst::nothing)
      throw Error("no output of {} could be compared with {}, so nothing shows that they agree",
                  row.variant, row.first_variant);
  }
}

}  // namespace

int run_command(Context& context) {
  const Options& options = context.options;
  if (options.watch && !options.list) return watch(context);
  const std::vector<Workload> workloads = context.workloads();
  const DeviceInventory inventory = context.inventory();
  RunTrials request{.trials = select_trials(options, workloads, inventory, context.shaders),
                    .options = options.run};
  if (options.list) {
    for (const Trial& trial : request.trials) {
      for (const Case& which : trial.cases)
        context.terminal.print(printable(case_name(trial, which)) + "\n");
    }
    return 0;
  }
  if (options.run.tuning == Tuning::listed) prepare_tuning(request);
  context.catch_interrupts();
  if (options.show) return show(context, request.trials);
  const Rows rows = measure(context, inventory, request, Preamble::shown).rows;
  require_variants_compared(rows);
  return is_success(rows) ? 0 : 1;
}

}  // namespace cc
