#include "harness/commands/run/running.hpp"

#include "harness/cli/selection.hpp"
#include "harness/commands/run/measuring.hpp"
#include "harness/commands/run/watch.hpp"
#include "harness/results/comparison.hpp"
#include "support/text.hpp"

namespace cc {
namespace {

/// Every variant must have run somewhere, and nothing may have gone wrong.
bool is_success(const Rows& rows) {
  const auto variants = by_variant(pointers_to(rows));
  return !rows.empty() && std::ranges::none_of(rows, &Row::is_fault) &&
         std::ranges::all_of(variants,
                             [](const auto& own) { return std::ranges::any_of(own, &Row::ok); });
}

}  // namespace

void RunningCommand::add_report_options(OptionGroups& shared) {
  writes_reports_ = true;
  shared.add_running(app_);
  add_choice(app_, "--format", {"json", "md", "csv", "html", "svg", "xml"},
             "The format of --out, which otherwise follows its extension", into(report_format_));
}

void RunningCommand::settle(Options& options) {
  RunOptions& run = options.run;
  if (options.watch) {
    if (run.tuning == Tuning::cached) run.tuning = Tuning::none;
    run.brief = true;
    run.energy = run.checks_shader = false;
    if (app_.count("--timeout") == 0) run.timeout = Seconds(10);
  }
  if (!report_format_.empty())
    (options.out.empty() ? options.format : options.out_format) = report_format_;
  for (const std::string format : {"md", "csv", "html", "svg"}) {
    if (writes_reports_ && options.out_format.empty() && options.out.extension() == "." + format)
      options.out_format = format;
  }
  if (options.out_format.empty())
    options.out_format = options.out.extension() == ".xml" ? "xml" : "json";
}

int RunningCommand::run(Context& context) {
  const Options& options = context.options;
  const OpenWorkloads open = [&] { return with_hashes(open_workloads(context)); };
  if (options.watch && !options.list) return watch(context, open);
  const std::vector<Workload> workloads = options.list ? open_workloads(context) : open();
  const DeviceInventory inventory = context.inventory();
  RunTrials request{.trials = select_trials(options, workloads, inventory, context.shaders),
                    .options = options.run};
  if (!options.list) return run_request(context, inventory, request);
  for (const Trial& trial : request.trials) {
    for (const Case& which : trial.cases)
      context.terminal.print(printable(case_name(trial, which)) + "\n");
  }
  return 0;
}

int RunningCommand::run_request(Context& context, const DeviceInventory& inventory,
                                RunTrials& request) {
  context.catch_interrupts();
  const Rows rows = measure(context, inventory, request, Preamble::shown).rows;
  review(rows);
  return is_success(rows) ? 0 : 1;
}

}  // namespace cc
