// `compare diff` compares two results files case by case, to catch regressions.

#include "harness/commands/commands.hpp"
#include "harness/report/text/diff_document.hpp"
#include "support/error.hpp"

namespace cc {
namespace {

class DiffCommand final : public Subcommand {
public:
  DiffCommand(CLI::App& root, OptionGroups& shared)
      : Subcommand(root, "diff", "Compare two results files") {
    shared.add_files(app_, "FILES", "OLD and NEW", 2, 2);
    add(app_, "--fail-above", "PERCENT",
        "Exit 1 for a slowdown above this; for a case that is gone, no longer ok, no longer "
        "checked or not comparable; or if the new run was interrupted",
        [this](const std::string& text) {
          fail_above_ = number_in(text.ends_with('%') ? text.substr(0, text.size() - 1) : text,
                                  "--fail-above");
          if (fail_above_ < 0) throw InputError("--fail-above cannot be negative");
        });
  }

  int run(Context& context) override {
    const Options& options = context.options;
    const auto open = [&](std::size_t i) {
      return parse_results(read_text(options.files.at(i)), options.files.at(i));
    };
    const Results before = open(0);
    const Results after = open(1);
    const Diff diff = diff_results(before, after, fail_above_.value_or(0));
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
