// `compare [FILE...]`, with no word that names a command, verifies and times workloads.

#include "harness/commands/commands.hpp"
#include "harness/commands/run/running.hpp"
#include "harness/job/resolve.hpp"
#include "harness/measure/case_run.hpp"
#include "harness/report/model/row_format.hpp"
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

class RunCommand final : public RunningCommand {
public:
  RunCommand(CLI::App& root, OptionGroups& shared) : RunningCommand(root) {
    shared.add_files(app_, "FILE",
                     "Workload files or shaders; the built-in workloads if there is none", 0, -1);
    shared.add_running(app_);
    shared.add_repeating(app_);
    RunOptions& options = shared.options().run;
    add(app_, "--dump", "DIR", "Write the contents of each resource after one iteration",
        into(options.dump));
    app_.add_flag("--show", options.device.window,
                  "Show each API's image output in a window, with their difference")
        ->excludes("--watch");
  }

protected:
  int run_request(Context& context, const DeviceInventory& inventory, RunTrials& request) override {
    if (!request.options.device.window)
      return RunningCommand::run_request(context, inventory, request);
    context.catch_interrupts();
    return show(context, request.trials);
  }
};

}  // namespace

std::unique_ptr<Subcommand> run_command(CLI::App& root, OptionGroups& shared) {
  return std::make_unique<RunCommand>(root, shared);
}

}  // namespace cc
