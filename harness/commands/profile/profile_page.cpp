// The page of a profile: its summary, each pass on the roofline, and the source with a heat map.

#include <fmt/format.h>

#include "harness/commands/profile/profile_report.hpp"
#include "harness/report/charts/charts.hpp"
#include "harness/report/charts/svg.hpp"
#include "harness/report/html/html.hpp"
#include "support/text.hpp"

namespace cc {
namespace {

/// Each pass stands in the chart as a workload would in a report's.
std::string roofline(const ProfileStudy& study) {
  std::vector<Results> all = {{.devices = {*study.device}}};
  for (const PassProfile& pass : study.profile.passes) {
    for (const Row& row : study.rows_of(pass))
      all.front().rows.emplace_back(row).workload = pass.label;
  }
  if (all.front().rows.empty()) return "";
  const Report report = make_report(all, {});
  std::optional<Chart> chart = roofline_of(report, 0);
  if (!chart)
    return "<p>No pass both computes with floats and moves bytes, so there is no roofline.</p>";
  chart->subtitle = study.device->name + ", with the best API of each pass";
  return svg_element(*chart);
}

std::string cells(const char* tag, const TableRow& texts) {
  std::string html;
  for (const std::string& text : texts)
    html += fmt::format("<{0}>{1}</{0}>", tag, markup_text(text));
  return html;
}

std::string finding_rows(const PassProfile& pass, const SourceLocation& location) {
  std::string html;
  for (const ProfileFinding& finding : pass.findings) {
    const Diagnostic& diagnostic = finding.diagnostic;
    if (diagnostic.location != location) continue;
    const bool is_minor = finding.share < major_share;
    html +=
        fmt::format(R"(<tr class="finding{}"><td colspan="{}"></td><td><b>{}{}</b> {}</td></tr>)",
                    is_minor ? " minor" : "", line_titles().size() + 1, diagnostic.kind,
                    is_minor ? " (minor)" : "", markup_text(diagnostic.sentences()));
  }
  return html;
}

std::string heat_map(const PassProfile& pass, const std::string& file) {
  const double hottest =
      std::max(std::ranges::max(pass.lines, {}, &LineProfile::share).share, 1e-30);
  std::string html = fmt::format(
      R"(<h3>{}</h3><div class="scroll" tabindex="0"><table class="source"><thead><tr>{}<th>line</th><th>source</th></tr></thead><tbody>)",
      markup_text(file), cells("th", line_titles()));
  std::vector<std::string> text = source_text(file);
  std::map<std::size_t, const LineProfile*> lines;
  for (const LineProfile& line : pass.lines) {
    if (line.location.file == file) lines[line.location.line] = &line;
  }
  for (std::size_t number = 1; number <= text.size(); ++number) lines.try_emplace(number, nullptr);
  for (const auto& [number, line] : lines) {
    html += fmt::format(
        R"(<tr style="--heat:{:.3f}">{}<td>{}</td><td><code>{}</code></td></tr>)",
        line == nullptr ? 0 : line->share / hottest,
        cells("td", line == nullptr ? TableRow(line_titles().size()) : line_figures(*line)), number,
        number - 1 < text.size() ? markup_text(text[number - 1]) : "");
    html += finding_rows(pass, {.file = file, .line = number}) + "\n";
  }
  return html + "</tbody></table></div>";
}

std::string sources(const ProfileStudy& study) {
  std::string html;
  for (const PassProfile& pass : study.profile.passes) {
    std::vector<std::string> files;
    for (const LineProfile& line : pass.lines) add_once(files, line.location.file);
    std::ranges::stable_partition(files,
                                  [&](const std::string& file) { return file == pass.shader; });
    if (!files.empty()) html += fmt::format("<h2>The source of {}</h2>", markup_text(pass.label));
    for (const std::string& file : files) html += heat_map(pass, file);
  }
  return html;
}

}  // namespace

std::string profile_page(const ProfileStudy& study) {
  return static_page(
      "a profile",
      fmt::format(R"(<section id="overview">{}</section>
<section id="roofline">{}</section>
<section id="sources">{}</section>)",
                  profile_summary(study).to_html(2), roofline(study), sources(study)),
      "profile.css");
}

}  // namespace cc
