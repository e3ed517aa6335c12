// `compare report` makes a table, a page or charts of results files. It needs no device.

#include "harness/cli/selection.hpp"
#include "harness/commands/commands.hpp"
#include "harness/report/formats.hpp"
#include "harness/report/text/report_document.hpp"
#include "support/error.hpp"

namespace cc {
namespace {

class ReportCommand final : public Subcommand {
public:
  ReportCommand(CLI::App& root, OptionGroups& shared)
      : Subcommand(root, "report", "Make a table, a page or a chart of many results files") {
    shared.add_files(app_, "RESULTS", "Results files, or folders of them", 1, -1);
    add(app_, "--filter", "REGEX",
        "Show the cases whose names (workload/api/device) match this regular expression",
        into(shared.options().filter));
    add(app_, "--baseline", "API", "What ratios are against (default: the fastest API)",
        into(baseline_));
    add_choice(app_, "--format", {"table", "md", "csv", "html", "svg", "xml"},
               "The default follows the extension of --out", into(shared.options().format));
    shared.add_out(app_);
  }

  bool writes_junit(const Options& options) const override {
    return options.format.empty() ? options.out.extension() == ".xml" : options.format == "xml";
  }

  int run(Context& context) override {
    const Options& options = context.options;
    const std::vector<Results> all = read_results(options.files);
    const std::string format = context.format({"md", "csv", "html", "svg", "xml"});
    context.approve_out(report_kind(format));
    context.warn_of_misleading_name(format);
    const Report report =
        make_report(all, {.wanted = filter_from(options.filter), .baseline = baseline_});
    if (report.workloads.empty() && !options.filter.empty())
      throw InputError("--filter={} matches no case; names are workload/api/device",
                       options.filter);
    if (format == "table" && options.out.empty()) {
      context.terminal.print(report_document(report, PageWidth::terminal));
    } else {
      context.deliver(report_kind(format), format_report(report, format));
    }
    return 0;
  }

private:
  std::string baseline_;  ///< An API, or empty.
};

}  // namespace

std::unique_ptr<Subcommand> report_command(CLI::App& root, OptionGroups& shared) {
  return std::make_unique<ReportCommand>(root, shared);
}

}  // namespace cc
