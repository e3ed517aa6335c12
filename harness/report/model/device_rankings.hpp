#pragma once

#include "harness/report/model/report.hpp"

namespace cc {

/// Each device's best case, against that of the fastest device.
std::vector<Standing> standings_on(const ReportedWorkload& workload,
                                   const std::vector<ReportedDevice>& devices);

/// How many cases there are, and how many of them are wrong, failed, unchecked and so on.
std::string tally_of(const Report& report);

/// The cases that are wrong or failed, with their reasons; the first few, if there are many.
std::vector<std::string> faults_of(const Report& report);

}  // namespace cc
