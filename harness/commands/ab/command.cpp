// `compare ab` is a run of several variants of one workload, each compared with the first.

#include "harness/commands/ab/variant_files.hpp"
#include "harness/commands/commands.hpp"
#include "harness/commands/run/running.hpp"
#include "support/error.hpp"

namespace cc {
namespace {

class AbCommand final : public RunningCommand {
public:
  AbCommand(CLI::App& root, OptionGroups& shared)
      : RunningCommand(root, "ab",
                       "Time variants of a workload in turn, and compare them with the first") {
    shared.add_files(app_, "FILE",
                     "A shader, a workload file or a built-in workload; then other workload files, "
                     "or shaders that replace its own",
                     1, -1);
    add(app_, "--rev", "REV", "Compare FILE with what it was at this git revision",
        into(variants_.revision));
    add(app_, "--pass", "N", "The pass whose shader a variant replaces", into(variants_.pass));
    add_report_options(shared);
    shared.add_repeating(app_);
    app_.footer("Exit status: 1 if a variant's outputs differ, or it failed; 2 for bad input.");
  }

protected:
  std::vector<Workload> open_workloads(Context& context) override {
    return context.validated(open_variants(context, variants_, revision_));
  }

  void review(const Rows& rows) const override {
    for (const Row& row : rows) {
      if (row.ok() && !row.first_variant.empty() && row.checked_against == CheckedAgainst::nothing)
        throw Error("no output of {} could be compared with {}, so nothing shows that they agree",
                    row.variant, row.first_variant);
    }
  }

private:
  VariantOptions variants_;
  std::optional<Revision> revision_;
};

}  // namespace

std::unique_ptr<Subcommand> ab_command(CLI::App& root, OptionGroups& shared) {
  return std::make_unique<AbCommand>(root, shared);
}

}  // namespace cc
