// The CSV report.
#pragma once

#include "harness/report/model/report.hpp"

namespace cc {

/// A line for each case, in the order of the files, starting with Google Benchmark's columns.
std::string tidy_csv(const Report& report);

}  // namespace cc
