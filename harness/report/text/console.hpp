// The tables that a run prints while it goes, and the description that `compare devices` prints.
#pragma once

#include "harness/report/text/document.hpp"
#include "harness/results/results.hpp"

namespace cc {

/// The device's name and its main peaks.
void add_device_heading(Document& document, const PhysicalDevice& device);

/// A table for each trial of one workload, or for a long sweep one table in all.
void add_trials(Document& document, const std::vector<Rows>& trials, const std::string& about,
                const PhysicalDevice& device);

/// Counted rows whose data fits in the cache have no memory roof. This says how the fastest of them
/// compares with the memory peak all the same.
void add_cached_share(Document& document, const Rows& rows, const PhysicalDevice& device);

/// The reason of each row that is not ok.
void add_reasons(Document& document, const Rows& rows);

/// "Theoretical peak: fp32 66,908 GFLOPS, memory 3,352 GB/s."
std::string peak_line(const PhysicalDevice& device);

/// Each peak with its formula and the sources of that, and what was assumed.
void add_peaks(Document& document, const PhysicalDevice& device);

/// Everything that is known of a device, for `compare devices`.
void add_device_details(Document& document, const PhysicalDevice& device);

/// What stands in for the figures of a device that are not known, if any are not.
void add_assumptions(Document& document, const PhysicalDevice& device);

}  // namespace cc
