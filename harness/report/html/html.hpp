// Makes the HTML pages. Each is a single file that works offline. The templates, styles and scripts
// are in page/. The scripts only choose, sort and lay out, and compute no figure.
#pragma once

#include "harness/report/model/report.hpp"
#include "harness/report/text/document.hpp"

namespace cc {

/// What a command has to say before the measurements.
struct PageLead {
  std::string title;  ///< If it is empty, the page takes one from the report.
  Document verdict;
  Document details;  ///< Each section is folded under its heading.
};

/// One page with its script, style and data inside it.
std::string html_report(const Report& report, const PageLead& lead);

/// A page with no script. `body` is markup, and `style` names its own file in page/.
std::string static_page(const std::string& title, const std::string& body,
                        const std::string& style);

}  // namespace cc
