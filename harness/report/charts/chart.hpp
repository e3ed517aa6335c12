// A chart as data, with every text already worded. charts.hpp makes these from a Report, and
// svg.hpp draws them.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace cc {

struct Bar {
  std::string label;
  std::string api;
  std::size_t colour = 0;
  std::optional<double> length;  ///< From 0 to 1.
  double spread = 0;             ///< Half of its interval, as a share of its length.
  std::string text;
  bool is_fault = false;
};

struct BarGroup {
  std::string label;
  std::vector<Bar> bars;
  std::vector<std::string> captions;
};

struct PlotPoint {
  double x = 0;
  double y = 0;
  std::string tip;    ///< What a table or a note says too.
  std::string label;  ///< Printed beside it, if there is one.
};

struct Curve {
  enum class Kind : std::uint8_t { line, guide };

  Kind kind = Kind::line;
  std::string label;  ///< For the legend.
  std::string api;
  std::size_t colour = 0;
  std::vector<PlotPoint> points;
};

struct PlotAxis {
  enum class Unit : std::uint8_t { plain, bytes, nanoseconds };

  std::string title;
  Unit unit = Unit::plain;
  bool is_log = false;
};

struct Plot {
  PlotAxis x;
  PlotAxis y;
  std::vector<Curve> curves;
  double height = 224;
};

struct Chart {
  std::optional<std::size_t> device;  ///< None if it compares them.
  std::string workload;               ///< Empty if it is of all.
  std::string title;
  std::string subtitle;
  std::vector<BarGroup> groups;
  std::optional<Plot> plot;
  std::vector<std::string> notes;
};

}  // namespace cc
