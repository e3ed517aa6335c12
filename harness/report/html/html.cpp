#include "harness/report/html/html.hpp"

#include <fmt/format.h>

#include "harness/report/html/page_data.hpp"
#include "harness/report/model/answers.hpp"
#include "harness/report/model/device_rankings.hpp"
#include "harness/report/model/notes.hpp"
#include "support/text.hpp"

namespace cc {
namespace {

std::string page_part(const std::string& name) {
  return read_text(built_in_path("harness/report/html/page/" + name));
}

/// With no '<' the data cannot end its element or start a comment.
std::string script_json(const Json& data) {
  std::string safe;
  for (const char letter : dump(data)) {
    if (letter == '<') {
      safe += "\\u003c";
    } else {
      safe += letter;
    }
  }
  return safe;
}

/// The modules as one, since a single file has nowhere to import from.
std::string page_script() {
  std::string script;
  for (const char* name : {"elements.js", "address.js", "overview.js", "summary.js", "panels.js",
                           "cases.js", "report.js"}) {
    for (const std::string& line : split(page_part(name), '\n')) {
      if (!line.starts_with("import ")) script += line + "\n";
    }
  }
  return script;
}

std::string title_of(const Report& report) {
  std::vector<std::string> devices;
  std::ranges::transform(report.devices, std::back_inserter(devices), &ReportedDevice::label);
  return fmt::format(
      "{} on {}", report.workloads.size() == 1 ? report.workloads.front().label : "Compute shaders",
      devices.size() > 3 ? counted(devices.size(), "device")
                         : fmt::format("{}", fmt::join(devices, ", ")));
}

std::string variants_html(const Report& report) {
  std::string html;
  for (const VariantAnswer& answer : variant_answers(report)) {
    Document document;
    document.text(answer.headline);
    for (const std::string& detail : answer.details) document.item(detail);
    html += fmt::format(R"(<div class="verdict{}">{}</div>)", answer.is_faulty ? " faulty" : "",
                        document.to_html(2));
  }
  return html;
}

/// No filter hides this.
std::string faults_html(const Report& report) {
  const std::vector<std::string> faults = faults_of(report);
  if (faults.empty()) return "";
  Document tally;
  tally.text(tally_of(report));
  for (const std::string& fault : faults) tally.item(fault);
  return R"(<div id="tally" class="verdict faulty">)" + tally.to_html(2) + "</div>";
}

}  // namespace

std::string html_report(const Report& report, const PageLead& lead) {
  return fmt::format(
      fmt::runtime(page_part("report.html")),
      fmt::arg("title", markup_text(lead.title.empty() ? title_of(report) : lead.title)),
      fmt::arg("style", page_part("chart.css") + page_part("page.css") + page_part("report.css")),
      fmt::arg("variants", variants_html(report)), fmt::arg("faults", faults_html(report)),
      fmt::arg("key", markup_text(report_key)), fmt::arg("lead", lead.verdict.to_html(2)),
      fmt::arg("details", lead.details.to_folded_html()),
      fmt::arg("data", script_json(page_data(report))), fmt::arg("script", page_script()));
}

std::string static_page(const std::string& title, const std::string& body,
                        const std::string& style) {
  return fmt::format(
      fmt::runtime(page_part("static.html")), fmt::arg("title", markup_text(title)),
      fmt::arg("style", page_part("chart.css") + page_part("page.css") + page_part(style)),
      fmt::arg("body", body));
}

}  // namespace cc
