#pragma once

// Many results files as one table.

#include "harness/report/document.hpp"
#include "harness/results/results.hpp"

namespace cc {

/// One device of one file.
struct ReportedDevice {
  const Results* results = nullptr;
  const PhysicalDevice* device = nullptr;
  std::string label;  ///< No two are alike.
  std::vector<const Row*> rows;

  /// "Vulkan: NVIDIA 580.178.04; ...".
  std::string drivers() const;
};

std::vector<ReportedDevice> reported_devices(const std::vector<Results>& all);

/// What keeps rows apart: the workload, its hash if there are several, and what was requested.
class WorkLabels {
public:
  explicit WorkLabels(const std::vector<Results>& all);

  std::string workload(const Row& row) const;
  /// The requested parameters and axes.
  static std::string variant(const Row& row);

private:
  std::map<std::string, std::vector<std::string>> hashes_;
};

/// Workloads by device and API.
Document cross_table(const std::vector<Results>& all);

/// A line for each case, starting with Google Benchmark's columns.
std::string tidy_csv(const std::vector<Results>& all);

}  // namespace cc
