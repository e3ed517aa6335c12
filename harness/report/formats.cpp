#include "harness/report/formats.hpp"

#include "harness/report/charts/charts.hpp"
#include "harness/report/charts/svg.hpp"
#include "harness/report/html/html.hpp"
#include "harness/report/text/csv.hpp"
#include "harness/report/text/junit.hpp"
#include "harness/report/text/report_document.hpp"

namespace cc {

std::string format_report(const Report& report, const std::string& format) {
  if (format == "csv") return tidy_csv(report);
  if (format == "html") return html_report(report, {});
  if (format == "svg") return svg_file(standalone_charts(report));
  if (format == "xml") return junit_xml("run", case_tests(report));
  if (format == "md") return report_document(report, PageWidth::wide).to_markdown();
  return report_document(report, PageWidth::terminal).to_terminal(false);
}

}  // namespace cc
