// `compare diff` compares two results files case by case, to catch regressions. Given two
// workloads, it finds the first pass at which their results differ.

#include "harness/commands/commands.hpp"
#include "harness/commands/diff/workload_files.hpp"
#include "harness/report/text/diff_document.hpp"
#include "support/error.hpp"

namespace cc {
namespace {

class DiffCommand final : public Subcommand {
public:
  DiffCommand(CLI::App& root, OptionGroups& shared)
      : Subcommand(root, "diff", "Compare two results files, or what two workloads compute") {
    shared.add_files(app_, "FILES", "OLD and NEW: two results files, or two workload files", 2, 2);
    shared.add_measuring(app_);
    shared.add_json(app_);
    add(app_, "--out", "FILE",
        "Also write JUnit XML (NAME.xml), or a page of two workloads (NAME.html)",
        into(shared.options().out));
    shared.add_force(app_);
    add(app_, "--fail-above", "PERCENT",
        "Exit 1 for a slowdown above this; for a case that is gone, no longer ok, no longer "
        "checked or not comparable; or if the new run was interrupted",
        [this](const std::string& text) {
          fail_above_ = number_in(text.ends_with('%') ? text.substr(0, text.size() - 1) : text,
                                  "--fail-above");
          if (fail_above_ < 0) throw InputError("--fail-above cannot be negative");
        });
    app_.footer(
        "Exit status, for two workloads: 0 if they compute the same, 1 if not, 2 for bad input.");
  }

  bool writes_junit(const Options& options) const override {
    return options.out.extension() == ".xml";
  }

  int run(Context& context) override {
    const Options& options = context.options;
    const bool is_of_workloads = std::ranges::any_of(options.files, is_workload_file);
    if (!options.out.empty() && options.out.extension() != ".xml" &&
        (!is_of_workloads || options.out.extension() != ".html"))
      throw InputError(
          "--out={}: diff writes JUnit XML to NAME.xml, and a page of two workloads to NAME.html",
          options.out.generic_string());
    if (is_of_workloads) {
      if (!std::ranges::all_of(options.files, is_workload_file))
        throw InputError("diff takes two results files or two workload files, and not one of each");
      if (fail_above_) throw InputError("--fail-above is for results files");
      return diff_workload_files(context);
    }
    if (options.format == "json") throw InputError("--json is for two workload files");
    const auto open = [&](std::size_t i) {
      return parse_results(read_text(options.files.at(i)), options.files.at(i));
    };
    const Results before = open(0);
    const Results after = open(1);
    const Diff diff = diff_results(before, after, fail_above_.value_or(0));
    context.approve_out(OutputKind::junit);
    if (!options.out.empty())
      context.deliver(OutputKind::junit, junit_xml("diff", diff_tests(diff)));
    context.terminal.print(diff_document(diff));
    if (diff.paired() == 0)
      throw Error(
          "the two files have no case in common: the workload, API, device name and requested "
          "parameters must all match");
    return fail_above_ && diff.fails() ? 1 : 0;
  }

private:
  std::optional<double> fail_above_;  ///< In percent.
};

}  // namespace

std::unique_ptr<Subcommand> diff_command(CLI::App& root, OptionGroups& shared) {
  return std::make_unique<DiffCommand>(root, shared);
}

}  // namespace cc
