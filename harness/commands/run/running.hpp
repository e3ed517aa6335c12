// What `compare`, `compare ab` and `compare tune` have in common. All three open workloads, choose
// trials, measure them and write a results file. Each overrides the steps in which it differs.
#pragma once

#include "harness/cli/subcommand.hpp"
#include "harness/isolate/protocol.hpp"

namespace cc {

class RunningCommand : public Subcommand {
public:
  void settle(Options& options) override;
  bool writes_junit(const Options& options) const override { return options.out_format == "xml"; }
  int run(Context& context) override;

protected:
  using Subcommand::Subcommand;

  /// Adds the options of a run, and lets --format or the extension of --out choose a report.
  void add_report_options(OptionGroups& shared);

  /// Throws InputError.
  virtual std::vector<Workload> open_workloads(Context& context) { return context.workloads(); }

  /// Returns the exit status.
  virtual int run_request(Context& context, const DeviceInventory& inventory, RunTrials& request);

  /// Throws Error if the rows do not answer what the command was asked.
  virtual void review(const Rows& /*rows*/) const {}

private:
  bool writes_reports_ = false;
  std::string report_format_;
};

}  // namespace cc
