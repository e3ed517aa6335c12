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

/// How a case did against the other APIs of its trial.
struct ApiStanding {
  enum class Kind : std::uint8_t { not_compared, level, undecided, fastest, among_fastest, slower };

  Kind kind = Kind::not_compared;
  double factor = 1;  ///< Its lead over the next API if it is the fastest, or else its lag.
  /// Who was fastest in the trial: "Vulkan", "Vulkan and OpenCL", "APIs level" or "no clear lead".
  std::string leaders;
};

/// It follows a peak that is not the whole device's.
inline constexpr std::string_view on_the_units_used = " on the units used";

struct ReportedCase {
  const Row* row = nullptr;
  Headline figure;  ///< In its workload's unit, if it is ok.
  /// Its speed, where that of the fastest in its trial is 1; nothing if it was not timed.
  std::optional<double> of_fastest;
  std::optional<Comparison> against_api;  ///< The baseline API, or else the fastest.
  std::optional<Comparison> against_variant;
  ApiStanding standing;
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
  std::string figure;         ///< The best case's rate and share, or else what became of the cases.
  std::string setting;        ///< The fastest APIs, and the point of a sweep.
  std::string size;           ///< "side = 4,096", if the devices did different amounts of work.
  std::string faults;         ///< "1 wrong; 2 failed".
  std::optional<double> of_fastest;
  std::string against_fastest;  ///< Among the devices.

  /// The four texts in one line.
  std::string summary() const;
};

/// What a workload measures. Summaries list the workloads in these groups.
enum class Topic : std::uint8_t {
  arithmetic,
  matrices,
  fixed_function,
  memory,
  on_chip,
  items,
  latency,
  transfers,
  time
};
constexpr auto spellings(Topic) {
  return std::array{"Arithmetic",
                    "Matrix units",
                    "Special functions and textures",
                    "Memory bandwidth",
                    "Caches and shared memory",
                    "Items a second",
                    "Latency",
                    "Transfers",
                    "Time alone"};
}

struct ReportedWorkload {
  std::string label;  ///< With a hash, if different work has this name.
  std::string about;
  Measure measure = Measure::time;
  Topic topic = Topic::time;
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

/// The report's cases on one API, with the devices ranked by those alone. Every workload keeps its
/// place, even if it is left with no trial.
Report only_api(Report report, const std::string& api);

}  // namespace cc
