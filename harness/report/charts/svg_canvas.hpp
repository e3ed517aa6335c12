// The drawing surface that svg.cpp and svg_plot.cpp share. It has no font metrics, so it estimates
// the width of text.
#pragma once

#include "harness/report/charts/chart.hpp"

namespace cc {

/// A chart as it is drawn from the top down. It is narrow enough for a phone.
struct SvgCanvas {
  static constexpr double width = 380;
  static constexpr double line_height = 15;
  /// Of an average character, in the widest font that a viewer is likely to choose.
  static constexpr double letter_width = 6.8;
  static constexpr std::size_t colours = 8;

  std::string body;
  double height = 0;

  /// `style` names classes of chart.css.
  void text(double x, double y, const std::string& words, const std::string& style = "");
  /// Wrapped, at the bottom.
  void paragraph(const std::string& words, const std::string& style = "");
  /// Starts an element for one API's marks, which end_series() ends.
  void start_series(const std::string& api, std::size_t colour);
  void end_series() { body += "</g>"; }
};

void draw_plot(SvgCanvas& canvas, const Plot& plot);

}  // namespace cc
