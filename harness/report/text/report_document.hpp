// The report for the terminal and for Markdown.
#pragma once

#include "harness/report/model/report.hpp"
#include "harness/report/text/document.hpp"

namespace cc {

enum class PageWidth : std::uint8_t { terminal, wide };

/// The summary, and then a table for each workload.
Document report_document(const Report& report, PageWidth width);

}  // namespace cc
