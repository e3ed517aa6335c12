// Turns a Report into the text of the format that the user chose.
#pragma once

#include "harness/report/model/report.hpp"

namespace cc {

/// As "table", "md", "csv", "html", "svg" or "xml".
std::string format_report(const Report& report, const std::string& format);

}  // namespace cc
