#include "harness/commands/run/measuring.hpp"

#include <fmt/format.h>

#include "harness/job/resolve.hpp"
#include "harness/report/formats.hpp"
#include "harness/report/text/console.hpp"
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
  Printer(Terminal& terminal, const std::vector<Trial>& trials, bool prints_tables,
          Preamble preamble)
      : terminal_(&terminal),
        last_(&trials.back()),
        prints_tables_(prints_tables),
        preamble_(preamble) {}

  void take(const Trial& trial, const Rows& rows) {
    pending_.push_back(rows);
    for (const Row& row : rows) {
      for (const std::string& warning : row.warnings)
        add_once(warnings_[warning], row.variant.empty() ? row.api : row.api + " " + row.variant);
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
    if (preamble_ == Preamble::shown) add_preamble(document, previous != device_);
    add_trials(document, pending_, workload.about, *device_);
    add_cached_share(document, pending_.back(), *device_);
    pending_.clear();
    const std::string gap = previous == nullptr ? "" : "\n";
    transcript_ += gap + document.to_terminal(false);
    if (prints_tables_) {
      terminal_->print(gap);
      terminal_->print(document);
    }
    for (const auto& [warning, apis] : std::exchange(warnings_, {}))
      terminal_->complain(
          "warning", fmt::format("{} on {}: {}", workload.name, fmt::join(apis, ", "), warning));
  }

  const std::string& transcript() const { return transcript_; }

private:
  void add_preamble(Document& document, bool is_new_device) const {
    const Workload& workload = *current_->workload;
    if (is_new_device) add_device_heading(document, *device_);
    if (!workload.assumptions.empty())
      document.heading(fmt::format("Assumed for {} ('compare init' prints this as a file to edit)",
                                   workload.name));
    for (const std::string& assumption : workload.assumptions) document.item(assumption);
    if (const std::string size = grown_size(workload, pending_.front()); !size.empty())
      document.item(size);
  }

  Terminal* terminal_;
  const Trial* last_;
  bool prints_tables_;
  Preamble preamble_;
  const Trial* current_ = nullptr;
  const PhysicalDevice* device_ = nullptr;
  std::vector<Rows> pending_;
  std::map<std::string, std::vector<std::string>> warnings_;
  std::string transcript_;
};

void approve_dumps(Context& context, const std::vector<Trial>& trials) {
  const Path& dump = context.options.run.dump;
  for (const Trial& trial : trials) {
    const Workload& workload = *trial.workload;
    const Job job =
        resolve(workload, params_at(workload, trial.point, scale_for(workload, *trial.device)),
                context.shaders);
    require_file_names({workload.name});
    for (const Case& which : trial.cases)
      context.outputs.approve_dump(dump / workload.name / which.backend->name(),
                                   job.resource_names());
  }
  if (const std::string reason = why_unusable(dump, 1); !reason.empty())
    throw InputError("cannot write into {}: {}", dump.generic_string(), reason);
}

void write_results(Context& context, const Results& results, const std::string& transcript) {
  const Options& options = context.options;
  const auto as = [&](const std::string& format) {
    if (format == "console") return transcript;
    std::string file = format_results(results, {.anonymous = options.anonymous,
                                                .row_per_sample = options.run.samples.has_value()});
    if (format == "json") return file;
    const std::vector all = {parse_results(file, {})};
    return format_report(make_report(all, {}), format);
  };
  if (!options.out.empty()) {
    try {
      context.deliver(report_kind(options.out_format), as(options.out_format));
    } catch (const Error& error) {
      context.terminal.print(as(options.out_format));
      throw Error("{}; the results went to standard output instead", error.what());
    }
  }
  if (!prints_tables(options)) context.terminal.print(as(options.format));
}

}  // namespace

bool prints_tables(const Options& options) {
  return options.format.empty() || options.format == "console";
}

Results measure(Context& context, const DeviceInventory& inventory, const RunTrials& request,
                Preamble preamble) {
  const Options& options = context.options;
  context.approve_out(report_kind(options.out_format));
  if (!options.run.dump.empty()) approve_dumps(context, request.trials);
  if (preamble == Preamble::shown) context.warn_of_misleading_name(options.out_format);
  Printer printer(context.terminal, request.trials, prints_tables(options), preamble);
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
  Results results{.tool_version = COMPARE_VERSION,
                  .command = options.command_line,
                  .devices = inventory.devices,
                  .rows = run_trials(context.isolation, request, listener)};
  results.interrupted = context.isolation.interrupted();
  try_printing([&] { printer.flush(); });
  if (results.interrupted && options.watch) return results;
  if (results.interrupted)
    context.terminal.complain("warning",
                              fmt::format("interrupted, with {} cases finished",
                                          std::ranges::count_if(results.rows, [](const Row& row) {
                                            return row.ok() || row.tuning.empty();
                                          })));
  if (!results.rows.empty()) write_results(context, results, printer.transcript());
  if (unprinted) std::rethrow_exception(unprinted);
  return results;
}

}  // namespace cc
