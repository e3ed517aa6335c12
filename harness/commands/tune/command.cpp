// `compare tune` is a run that lists every candidate that the tuner tries.

#include "harness/commands/commands.hpp"
#include "harness/commands/run/running.hpp"
#include "support/error.hpp"

namespace cc {
namespace {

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

class TuneCommand final : public RunningCommand {
public:
  TuneCommand(CLI::App& root, OptionGroups& shared)
      : RunningCommand(root, "tune", "Show every candidate of a workload's [tune] table") {
    shared.add_files(app_, "FILE", "A workload file or a built-in workload", 1, 1);
    app_.add_flag("--exhaustive", search_.exhaustive,
                  "Try every combination, and not just one tunable at a time");
    add(app_, "--budget", "SECONDS", "Start no candidate after this long; the cases share it",
        [this](const std::string& text) { search_.budget = seconds_in(text, "--budget"); });
    add_report_options(shared);
  }

protected:
  int run_request(Context& context, const DeviceInventory& inventory, RunTrials& request) override {
    request.options.tuning = Tuning::listed;
    request.options.search = search_;
    prepare_tuning(request);
    return RunningCommand::run_request(context, inventory, request);
  }

private:
  Search search_;
};

}  // namespace

std::unique_ptr<Subcommand> tune_command(CLI::App& root, OptionGroups& shared) {
  return std::make_unique<TuneCommand>(root, shared);
}

}  // namespace cc
