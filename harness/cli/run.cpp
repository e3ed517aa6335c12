// `compare [FILE...]`.

#include <fmt/format.h>

#include "harness/cli/commands.hpp"
#include "harness/cli/selection.hpp"
#include "harness/measure/case_run.hpp"
#include "harness/report/console.hpp"
#include "harness/report/row_format.hpp"
#include "harness/report/tables.hpp"
#include "harness/verify/side_by_side.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace cc {
namespace {

/// What a guessed size came to, if that is less than was assumed.
std::string grown_size(const Workload& workload, const Rows& rows) {
  if (!workload.growth) return "";
  const std::string& name = workload.growth->param;
  const Row& row = rows.front();
  if (row.requested.params.contains(name) || !row.params.contains(name) ||
      row.params.at(name) == params_at(workload, {}, {}).at(name))
    return "";
  return fmt::format("{} was cut to {}, since more would take too long; --set overrides that", name,
                     format_number(row.params.at(name)));
}

/// Prints each workload's table as soon as its last trial ends.
class Printer {
public:
  Printer(Terminal& terminal, const std::vector<Trial>& trials, bool aloud)
      : terminal_(&terminal), last_(&trials.back()), aloud_(aloud) {}

  void take(const Trial& trial, const Rows& rows) {
    pending_.push_back(rows);
    for (const Row& row : rows) {
      for (const std::string& warning : row.warnings) add_once(warnings_[warning], row.api);
    }
    current_ = &trial;
    if (&trial == last_ || std::next(&trial)->workload != trial.workload ||
        std::next(&trial)->device != trial.device)
      flush();
  }

  void flush() {
    if (pending_.empty()) return;
    const Workload& workload = *current_->workload;
    Document document;
    const PhysicalDevice* previous = std::exchange(device_, current_->device);
    if (previous != device_) add_device_heading(document, *device_);
    if (!workload.assumptions.empty())
      document.heading(fmt::format("Assumed for {} ('compare init' prints this as a file to edit)",
                                   workload.name));
    for (const std::string& assumption : workload.assumptions) document.item(assumption);
    if (const std::string size = grown_size(workload, pending_.front()); !size.empty())
      document.item(size);
    add_trials(document, std::exchange(pending_, {}), workload.about);
    const std::string gap = previous == nullptr ? "" : "\n";
    transcript_ += gap + document.to_terminal(false);
    if (aloud_) {
      terminal_->print(gap);
      terminal_->print(document);
    }
    for (const auto& [warning, apis] : std::exchange(warnings_, {}))
      terminal_->complain(
          "warning", fmt::format("{} on {}: {}", workload.name, fmt::join(apis, ", "), warning));
  }

  const std::string& transcript() const { return transcript_; }

private:
  Terminal* terminal_;
  const Trial* last_;
  bool aloud_;
  const Trial* current_ = nullptr;
  const PhysicalDevice* device_ = nullptr;
  std::vector<Rows> pending_;
  std::map<std::string, std::vector<std::string>> warnings_;
  std::string transcript_;
};

void write_results(Context& context, const Results& results, const std::string& transcript) {
  const Options& options = context.options;
  const auto as = [&](const std::string& format) {
    if (format == "console") return transcript;
    return format == "csv"
               ? tidy_csv({results})
               : format_results(results, {.anonymous = options.anonymous,
                                          .row_per_sample = options.run.samples.has_value()});
  };
  if (!options.out.empty()) {
    try {
      write_file(options.out, as(options.out_format));
    } catch (const Error& error) {
      context.terminal.print(as(options.out_format));
      throw Error("{}; the results went to standard output instead", error.what());
    }
  }
  if (options.format == "json" || options.format == "csv")
    context.terminal.print(as(options.format));
}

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

}  // namespace

int run_command(Context& context) {
  const Options& options = context.options;
  const std::vector<Workload> workloads = context.workloads();
  const DeviceInventory inventory = context.inventory();
  const RunTrials request{.trials = select_trials(options, workloads, inventory, context.shaders),
                          .options = options.run};
  const std::vector<Trial>& trials = request.trials;
  if (options.list) {
    for (const Trial& trial : trials) {
      for (const Case& which : trial.cases) context.terminal.print(case_name(trial, which) + "\n");
    }
    return 0;
  }
  context.catch_interrupts();
  if (options.show) return show(context, trials);

  context.warn_of_misleading_name(options.out_format.empty() ? "json" : options.out_format);
  Printer printer(context.terminal, trials, options.format.empty() || options.format == "console");
  TrialListener listener = context.terminal.progress_listener();
  // If standard output closes, as under `| head`, the results file is still written.
  std::exception_ptr unprinted;
  const auto try_printing = [&](const std::function<void()>& print) {
    try {
      print();
    } catch (const Error&) {
      if (options.out.empty()) throw;
      unprinted = std::current_exception();
    }
  };
  listener.finished = [&](const Trial& trial, const Rows& rows) {
    try_printing([&] { printer.take(trial, rows); });
  };
  const Results results{.tool_version = COMPARE_VERSION,
                        .command = options.command_line,
                        .devices = inventory.devices,
                        .rows = run_trials(context.isolation, request, listener)};
  try_printing([&] { printer.flush(); });
  if (context.isolation.interrupted())
    context.terminal.complain(
        "warning", fmt::format("interrupted, with {} cases finished", results.rows.size()));
  if (!results.rows.empty()) write_results(context, results, printer.transcript());
  if (unprinted) std::rethrow_exception(unprinted);
  return std::ranges::any_of(results.rows, &Row::ok) &&
                 std::ranges::none_of(results.rows, &Row::is_fault)
             ? 0
             : 1;
}

}  // namespace cc
