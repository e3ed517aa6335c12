// Everything that a report says, worked out once. Each format only lays this out, so all formats
// agree. A Report points into the results that it was made from.
#pragma once

#include "harness/report/model/row_format.hpp"

namespace cc {

/// One device of one file.
struct ReportedDevice {
  const Results* results = nullptr;
  const PhysicalDevice* device = nullptr;
  std::string label;  ///< No two are alike.
};

/// A row compared with another.
struct Comparison {
  std::string other;  ///< Its label.
  Change change;
  std::string text;
};

struct ReportedCase {
  const Row* row = nullptr;
  Headline figure;  ///< In its workload's unit, if it is ok.
  /// Its speed, where that of the fastest in its trial is 1; nothing if it was not timed.
  std::optional<double> of_fastest;
  std::optional<Comparison> against_api;  ///< The baseline API, or else the fastest.
  std::optional<Comparison> against_variant;
  std::string peak;  ///< Behind its share: "3,352 GB/s (unverified)".
  std::vector<std::string> notes;
};

/// Its figure and share, with the marks of an unverified peak and of the host's clock.
std::string marked_summary(const ReportedCase& reported, Measure measure);

struct Verdict {
  const Row* subject = nullptr;  ///< The variant's row, or for one on APIs any of the variant's.
  bool is_of_variant = false;
  std::string text;
};

struct ReportedTrial {
  std::size_t device = 0;
  std::string point;
  std::vector<ReportedCase> cases;
  std::vector<Verdict> verdicts;

  const Requested& requested() const { return cases.front().row->requested; }
};

/// How one device did on one workload.
struct DeviceRanking {
  std::size_t device = 0;
  const Row* best = nullptr;  ///< Null if no case is ok.
  std::string summary;        ///< The rate, its share and its API, and what went wrong.
  std::optional<double> of_fastest;
  std::string against_fastest;  ///< Among the devices.
};

struct ReportedWorkload {
  std::string label;  ///< With a hash, if different work has this name.
  Measure measure = Measure::time;
  std::vector<ReportedTrial> trials;    ///< By device, then by point.
  std::vector<DeviceRanking> rankings;  ///< By device.
};

/// Its trials, in a list for each device.
std::vector<std::span<const ReportedTrial>> by_device(const ReportedWorkload& workload);

struct Report {
  std::vector<ReportedDevice> devices;  ///< GPUs first.
  std::vector<ReportedWorkload> workloads;
  std::string baseline;  ///< An API, or empty.

  /// Calls `visit(workload, trial, case)` in order.
  void for_each_case(const auto& visit) const {
    for (const ReportedWorkload& workload : workloads) {
      for (const ReportedTrial& trial : workload.trials) {
        for (const ReportedCase& each : trial.cases) visit(workload, trial, each);
      }
    }
  }
};

struct ReportOptions {
  /// By name. Units and ratios come from all the cases, so they are the same whichever are shown.
  std::function<bool(const std::string&)> wanted = [](const std::string&) { return true; };
  std::string baseline;
};

/// Throws InputError if no case has the baseline's API.
Report make_report(const std::vector<Results>& all, const ReportOptions& options);

}  // namespace cc
