// The commands that read results files and need no device.

#include "harness/cli/commands.hpp"
#include "harness/report/diff_document.hpp"
#include "harness/report/html.hpp"
#include "harness/report/tables.hpp"
#include "support/error.hpp"

namespace cc {

int report_command(Context& context) {
  const Options& options = context.options;
  const std::vector<Results> all = read_results(options.files);
  for (const Results& results : all) {
    std::error_code absent;
    if (equivalent(results.file, options.out, absent))
      throw InputError("--out={} would replace a results file that is being read",
                       options.out.string());
  }
  const std::string format = context.format({"md", "csv", "html"});
  context.warn_of_misleading_name(format);
  if (format == "html" || format == "csv") {
    context.terminal.deliver(options.out, format == "html" ? html_report(all) : tidy_csv(all));
  } else if (format == "table" && options.out.empty()) {
    context.terminal.print(cross_table(all));
  } else {
    context.terminal.deliver(options.out, format == "md" ? cross_table(all).to_markdown()
                                                         : cross_table(all).to_terminal(false));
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
  return options.fail_above && diff.regressions() + diff.unjudged() != 0 ? 1 : 0;
}

}  // namespace cc
