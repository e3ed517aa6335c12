// The notes under a report's tables and charts: the key to their symbols, the warnings, and where
// the figures came from.
#pragma once

#include "harness/report/model/report.hpp"

namespace cc {

inline constexpr const char* report_key =
    "A rate is followed by its share of the theoretical peak. ! means that the rate is above it, "
    "and cached that the working set fits in cache, where the memory's peak does not apply. No "
    "share means that none applies, as for a latency or a transfer. level means that the APIs are "
    "within 2% of each other; otherwise the fastest are named. host marks a time from the host's "
    "clock, unverified a peak with a doubtful input, and counted a rate whose work the interpreter "
    "counted.";

/// Reasons, warnings and what is unchecked, each once with the cases that it is of.
std::vector<std::string> notes_on(std::span<const ReportedTrial> trials);

/// "The peak is 3,352 GB/s."; empty if no case has a share of one.
std::string peaks_behind(std::span<const ReportedTrial> trials);

/// The drivers, the date and the file.
std::string provenance_of(const ReportedDevice& device);

std::vector<const Row*> rows_of(std::span<const ReportedTrial> trials);

}  // namespace cc
