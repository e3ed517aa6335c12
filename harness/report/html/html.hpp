#pragma once

#include "harness/report/model/report.hpp"
#include "harness/report/text/document.hpp"

namespace cc {

/// One page with its script, style and data inside it. `lead` comes after the summary.
std::string html_report(const Report& report, const Document& lead);

}  // namespace cc
