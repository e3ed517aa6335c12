// `compare [FILE...]`.

#include <fmt/format.h>

#include "harness/cli/commands.hpp"
#include "harness/cli/selection.hpp"
#include "harness/cli/terminal.hpp"
#include "harness/report/console.hpp"
#include "harness/report/tables.hpp"
#include "harness/study/show.hpp"
#include "support/error.hpp"
#include "support/platform.hpp"
#include "support/text.hpp"

namespace cc {
namespace {

/// Prints each workload's table as soon as its last trial ends.
class Printer {
public:
  Printer(const std::vector<Trial>& trials, bool aloud) : last_(&trials.back()), aloud_(aloud) {}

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
    add_trials(document, std::exchange(pending_, {}), workload.about);
    const std::string gap = previous == nullptr ? "" : "\n";
    transcript_ += gap + document.to_terminal(false);
    if (aloud_) {
      print(gap);
      print(document);
    }
    for (const auto& [warning, apis] : std::exchange(warnings_, {}))
      complain("warning",
               fmt::format("{} on {}: {}", workload.name, fmt::join(apis, ", "), warning));
  }

  const std::string& transcript() const { return transcript_; }

private:
  const Trial* last_;
  bool aloud_;
  const Trial* current_ = nullptr;
  const PhysicalDevice* device_ = nullptr;
  std::vector<Rows> pending_;
  std::map<std::string, std::vector<std::string>> warnings_;
  std::string transcript_;
};

void write_results(const Options& options, const Results& results, const std::string& transcript) {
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
      print(as(options.out_format));
      throw Error("{}; the results went to standard output instead", error.what());
    }
  }
  if (options.format == "json" || options.format == "csv") print(as(options.format));
}

int show(const Options& options, const std::vector<Trial>& trials) {
  if (trials.size() != 1)
    throw InputError("--show takes one workload at one size, and {} were chosen", trials.size());
  show_outputs(trials.front(), options.run,
               [](const std::string& line) { print(printable(line) + "\n"); });
  return 0;
}

}  // namespace

int run_command(const Options& options) {
  const std::vector<Workload> workloads = workloads_for(options);
  Options effective = options;
  if (options.quick) effective.run.tuning = Tuning::none;
  if (options.show) effective.run.device.gl_context = GlContext::glfw;
  const Survey survey = survey_for(effective);
  const std::vector<Trial> trials = select_trials(options, workloads, survey);
  if (options.list) {
    for (const Trial& trial : trials) {
      for (const Case& which : trial.cases) print(blank_row(trial, which).name + "\n");
    }
    return 0;
  }
  catch_interrupts();
  if (options.show) return show(effective, trials);

  Printer printer(trials, options.format.empty() || options.format == "console");
  Listener listener = progress_listener();
  // If standard output closes, as under `| head`, the results file is still written.
  std::exception_ptr unprinted;
  listener.finished = [&](const Trial& trial, const Rows& rows) {
    try {
      printer.take(trial, rows);
    } catch (const Error&) {
      if (options.out.empty()) throw;
      unprinted = std::current_exception();
    }
  };
  const Results results{.tool_version = COMPARE_VERSION,
                        .command = options.command_line,
                        .devices = survey.devices,
                        .rows = run_trials(trials, effective.run, listener)};
  if (!unprinted) printer.flush();
  if (interrupting_signal() != 0)
    complain("warning", fmt::format("interrupted, with {} cases finished", results.rows.size()));
  if (!results.rows.empty()) write_results(options, results, printer.transcript());
  if (unprinted) std::rethrow_exception(unprinted);
  return std::ranges::any_of(results.rows, &Row::ok) &&
                 std::ranges::none_of(results.rows, &Row::is_fault)
             ? 0
             : 1;
}

}  // namespace cc
