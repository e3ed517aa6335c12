// Draws charts as SVG. The HTML page and the .svg format use the same drawings.
#pragma once

#include "harness/report/charts/chart.hpp"

namespace cc {

/// An element for a page that has chart.css.
std::string svg_element(const Chart& chart);

/// The charts in columns, in a file that needs nothing else.
std::string svg_file(const std::vector<Chart>& charts);

}  // namespace cc
