// Ranks the devices on each workload, and counts the cases that went wrong, for the summary of a
// report.
#pragma once

#include "harness/report/model/report.hpp"

namespace cc {

/// Each device's best case, against that of the fastest device.
std::vector<DeviceRanking> rank_devices(const ReportedWorkload& workload,
                                        const std::vector<ReportedDevice>& devices);

struct CaseTally {
  std::size_t cases = 0;
  std::map<Status, std::size_t> by_status;
  std::size_t unchecked = 0;  ///< Of those that are ok.
  std::size_t warned = 0;

  void add(const Row& row);
};

/// How many cases there are, and how many of them are wrong, failed, unchecked and so on.
std::string tally_of(const Report& report);

/// The cases that are wrong or failed, with their reasons; the first few, if there are many.
std::vector<std::string> faults_of(const Report& report);

}  // namespace cc
