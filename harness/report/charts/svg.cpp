#include "harness/report/charts/svg.hpp"

#include <fmt/format.h>

#include "harness/report/charts/svg_canvas.hpp"
#include "harness/report/text/document.hpp"
#include "support/os/files.hpp"

namespace cc {
namespace {

/// Its label, the bar and its text share a line if they fit. Otherwise the words go above.
void draw_bar(SvgCanvas& canvas, const Bar& bar, bool is_inline) {
  constexpr double label_width = 58;
  constexpr double inline_width = 104;
  const double left = is_inline ? label_width : 0;
  const double full = is_inline ? inline_width : SvgCanvas::width;
  canvas.start_series(bar.api, bar.colour);
  if (is_inline) {
    canvas.height += SvgCanvas::line_height + 2;
    canvas.text(0, canvas.height - 4, bar.label);
    canvas.text(left + (bar.length ? full + 8 : 0), canvas.height - 4, bar.text,
                bar.is_fault ? "fault" : "");
  } else {
    canvas.paragraph(bar.label + ": " + bar.text, bar.is_fault ? "fault" : "");
    canvas.height += bar.length ? 12 : 0;
  }
  if (bar.length) {
    const double thickness = is_inline ? 12 : 8;
    const double top = canvas.height - thickness - (is_inline ? 2 : 3);
    const double end = *bar.length * full;
    canvas.body +=
        fmt::format(R"(<rect class="track" x="{0}" y="{1}" width="{2}" height="{3}"/>)"
                    R"(<rect class="bar" x="{0}" y="{1}" width="{4:.2f}" height="{3}"/>)",
                    left, top, full, thickness, std::max(end, 0.5));
    if (bar.spread * end >= 0.5)
      canvas.body +=
          fmt::format(R"(<path class="spread" d="M{:.1f} {}H{:.1f}"/>)",
                      left + std::max(0.0, end * (1 - bar.spread)), top + (thickness / 2),
                      left + std::min(full + 6, end * (1 + bar.spread)));
  }
  canvas.end_series();
}

SvgCanvas draw(const Chart& chart) {
  SvgCanvas canvas;
  canvas.paragraph(chart.title, "title");
  canvas.paragraph(chart.subtitle, "faint");
  if (chart.plot) draw_plot(canvas, *chart.plot);
  // All the bars of a chart have one scale.
  const bool is_inline = std::ranges::all_of(chart.groups, [](const BarGroup& group) {
    return std::ranges::all_of(
        group.bars, [](const Bar& bar) { return bar.label.size() <= 8 && bar.text.size() <= 31; });
  });
  for (const BarGroup& group : chart.groups) {
    canvas.height += 6;
    canvas.body += R"(<g class="group">)";
    if (!group.label.empty()) canvas.paragraph(group.label, "strong");
    for (const Bar& bar : group.bars) draw_bar(canvas, bar, is_inline);
    for (const std::string& caption : group.captions)
      canvas.paragraph(caption, caption.starts_with("Verdict") ? "" : "faint");
    canvas.body += "</g>";
  }
  for (const std::string& note : chart.notes) {
    canvas.height += 3;
    canvas.paragraph(note, "faint");
  }
  canvas.height += 2;
  return canvas;
}

}  // namespace

void SvgCanvas::text(double x, double y, const std::string& words, const std::string& style) {
  body +=
      fmt::format(R"(<text x="{:.4g}" y="{:.6g}"{}>{}</text>)", x, y,
                  style.empty() ? "" : fmt::format(R"( class="{}")", style), markup_text(words));
}

void SvgCanvas::paragraph(const std::string& words, const std::string& style) {
  const double scale = style == "title" ? 1.35 : style == "strong" || style == "fault" ? 1.12 : 1;
  // One element, so that it is read and found as one text.
  body += style.empty() ? "<text>" : fmt::format(R"(<text class="{}">)", style);
  const char* gap = "";
  for (const std::string& line :
       wrap(words, static_cast<std::size_t>(width / letter_width / scale))) {
    height += style == "title" ? line_height + 4 : line_height;
    body +=
        fmt::format(R"({}<tspan x="0" y="{:.6g}">{}</tspan>)", gap, height - 3, markup_text(line));
    gap = " ";
  }
  body += "</text>";
}

void SvgCanvas::start_series(const std::string& api, std::size_t colour) {
  body += fmt::format(R"(<g class="series c{}"{}>)", colour % colours,
                      api.empty() ? "" : fmt::format(R"( data-api="{}")", markup_text(api)));
}

std::string svg_element(const Chart& chart) {
  const SvgCanvas canvas = draw(chart);
  return fmt::format(R"(<svg class="chart" viewBox="0 0 {} {:.0f}">{}</svg>)", SvgCanvas::width,
                     canvas.height, canvas.body);
}

std::string svg_file(const std::vector<Chart>& charts) {
  constexpr double gap = 24;
  std::vector<double> columns(std::min<std::size_t>(charts.size(), 3), gap);
  std::string body;
  for (const Chart& chart : charts) {
    const SvgCanvas canvas = draw(chart);
    const auto shortest = std::ranges::min_element(columns);
    body += fmt::format(
        "<g transform=\"translate({} {:.0f})\">{}</g>\n",
        gap + (static_cast<double>(shortest - columns.begin()) * (SvgCanvas::width + gap)),
        *shortest, canvas.body);
    *shortest += canvas.height + gap;
  }
  return fmt::format(
      R"(<svg xmlns="http://www.w3.org/2000/svg" class="chart" width="{0}" height="{1:.0f}" )"
      R"(viewBox="0 0 {0} {1:.0f}"><title>compute-compare</title><style>{2}</style>)"
      R"(<rect class="paper" width="100%" height="100%"/>)"
      "\n{3}</svg>\n",
      gap + (static_cast<double>(columns.size()) * (SvgCanvas::width + gap)),
      std::ranges::max(columns), read_text(built_in_path("harness/report/html/page/chart.css")),
      body);
}

}  // namespace cc
