// Makes the HTML report, a single file that works offline. The template, styles and scripts are in
// page/. The scripts only filter and sort, and compute no figure.
#pragma once

#include "harness/report/model/report.hpp"
#include "harness/report/text/document.hpp"

namespace cc {

/// One page with its script, style and data inside it. `lead` comes after the summary.
std::string html_report(const Report& report, const Document& lead);

/// The text of one of the files in page/.
std::string page_part(const std::string& name);

}  // namespace cc
