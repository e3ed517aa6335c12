// The commands that read results files and need no device.

#include "harness/cli/commands.hpp"
#include "harness/cli/selection.hpp"
#include "harness/report/diff_document.hpp"
#include "harness/report/formats.hpp"
#include "harness/report/report_document.hpp"
#include "support/error.hpp"

namespace cc {

int report_command(Context& context) {
  const Options& options = context.options;
  const std::vector<Results> all = read_results(options.files);
  const std::string format = context.format({"md", "csv", "html", "svg"});
  context.approve_out(report_kind(format));
  context.warn_of_misleading_name(format);
  const Report report =
      make_report(all, {.wanted = filter_from(options.filter), .baseline = options.baseline});
  if (report.workloads.empty() && !options.filter.empty())
    throw InputError("--filter={} matches no case; names are workload/api/device", options.filter);
  if (format == "table" && options.out.empty()) {
    context.terminal.print(report_document(report));
  } else {
    context.deliver(report_kind(format), format_report(report, format));
  }
  return 0;
}

int diff_command(Context& context) {
  const Options& options = context.options;
  const auto open = [&](std::size_t i) {
    return parse_results(read_text(options.files.at(i)), options.files.at(i));
  };
  const Results before = open(0);
  const Results after = open(1);
  const Diff diff = diff_results(before, after, options.fail_above.value_or(0));
  context.terminal.print(diff_document(diff));
  if (diff.paired() == 0)
    throw Error(
        "the two files have no case in common: the workload, API, device name and requested "
        "parameters must all match");
  return options.fail_above && diff.fails() ? 1 : 0;
}

}  // namespace cc
