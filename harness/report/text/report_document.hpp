// The report for the terminal and for Markdown.
#pragma once

#include "harness/report/model/report.hpp"
#include "harness/report/text/document.hpp"

namespace cc {

/// The summary, and then a table for each workload.
Document report_document(const Report& report);

}  // namespace cc
