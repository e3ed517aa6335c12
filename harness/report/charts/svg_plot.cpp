// Axes, curves and their labels.

#include <fmt/format.h>

#include <cmath>

#include "harness/report/charts/svg_canvas.hpp"
#include "harness/report/text/document.hpp"
#include "support/text.hpp"

namespace cc {
namespace {

/// From an axis's values to the canvas.
class Scale {
public:
  Scale(const PlotAxis& axis, double least, double most, double from, double to)
      : axis_(&axis), low_(along(least)), high_(along(most)), from_(from), to_(to) {
    if (high_ <= low_) high_ = low_ + 1;
  }

  double operator()(double value) const {
    return from_ + ((to_ - from_) * (along(value) - low_) / (high_ - low_));
  }

  /// About five round values.
  std::vector<double> ticks(double base) const {
    std::vector<double> values;
    const double span = high_ - low_;
    double step = std::log(base) * std::ceil(span / std::log(base) / 5);
    if (!axis_->is_log) {
      step = std::pow(10, std::floor(std::log10(span / 5)));
      step *= span / step > 25 ? 10 : span / step > 10 ? 5 : 2;
    }
    const double first = std::ceil((low_ / step) - 1e-9);
    for (int i = 0; i < 12 && (first + i) * step <= high_ + (1e-9 * step); ++i)
      values.push_back(axis_->is_log ? std::exp((first + i) * step) : (first + i) * step);
    return values;
  }

  std::string text(double value) const {
    if (axis_->unit == PlotAxis::Unit::bytes) return format_bytes(std::round(value));
    if (axis_->unit == PlotAxis::Unit::nanoseconds) {
      const double power =
          std::clamp(std::floor((std::log10(std::max(value, 1.0)) / 3) + 1e-9), 0.0, 3.0);
      return fmt::format("{:.4g} {}", value / std::pow(1000, power),
                         std::array{"ns", "us", "ms", "s"}.at(static_cast<std::size_t>(power)));
    }
    if (value >= 1e7) return fmt::format("{:.3g}", value);
    return value >= 999.5 ? with_commas(value) : fmt::format("{:.4g}", value);
  }

private:
  double along(double value) const {
    return axis_->is_log ? std::log(std::max(value, 1e-300)) : value;
  }

  const PlotAxis* axis_;
  double low_;
  double high_;
  double from_;
  double to_;
};

struct Box {
  double left = 0;
  double top = 0;
  double right = 0;
  double bottom = 0;

  double overlap(const Box& other) const {
    return std::max(0.0, std::min(right, other.right) - std::max(left, other.left)) *
           std::max(0.0, std::min(bottom, other.bottom) - std::max(top, other.top));
  }
};

/// Puts it where it covers least, near the point and inside the frame.
void draw_label(SvgCanvas& canvas, const std::string& label, double x, double y, const Box& frame,
                std::vector<Box>& taken) {
  const double width = SvgCanvas::letter_width * static_cast<double>(label.size());
  Box best;
  double least = HUGE_VAL;
  for (const double rise :
       {-10.0, 10.0, 0.0, -23.0, 23.0, -36.0, 36.0, -49.0, 49.0, -62.0, 62.0, 75.0, 88.0, 101.0}) {
    for (const double shift : {-width / 2, 6.0, -width - 6}) {
      const double left = std::max(frame.left + 2, std::min(x + shift, frame.right - width));
      const double middle = std::clamp(y + rise, frame.top + 4, frame.bottom - 7);
      const Box box{.left = left, .top = middle - 6, .right = left + width, .bottom = middle + 6};
      double cost = std::abs(rise) / 4;
      for (const Box& other : taken) cost += box.overlap(other);
      if (cost < least) std::tie(least, best) = std::pair(cost, box);
    }
  }
  taken.push_back(best);
  if (best.top > y + 10 || best.bottom < y - 10)
    canvas.body += fmt::format(R"(<path class="leader" d="M{:.1f} {:.1f}L{:.1f} {:.1f}"/>)", x, y,
                               std::clamp(x, best.left + 2, best.right - 2),
                               best.top > y ? best.top : best.bottom);
  canvas.text((best.left + best.right) / 2, best.bottom - 2, label, "label middle");
}

void draw_curve(SvgCanvas& canvas, const Curve& curve, const Scale& across, const Scale& up) {
  std::string path;
  for (const PlotPoint& point : curve.points)
    path += fmt::format("{}{:.1f} {:.1f}", path.empty() ? "M" : "L", across(point.x), up(point.y));
  if (curve.kind == Curve::Kind::guide) {
    canvas.body += fmt::format(R"(<path class="guide" d="{}"/>)", path);
    return;
  }
  canvas.start_series(curve.api, curve.colour);
  canvas.body += fmt::format(R"(<path class="curve" d="{}"/>)", path);
  for (const PlotPoint& point : curve.points)
    canvas.body += fmt::format(
        R"(<circle cx="{:.1f}" cy="{:.1f}" r="{}"><title>{}</title></circle>)", across(point.x),
        up(point.y), curve.points.size() == 1 ? 4 : 2.5, markup_text(point.tip));
  canvas.end_series();
}

void draw_legend(SvgCanvas& canvas, const Plot& plot) {
  double x = SvgCanvas::width;
  for (const Curve& curve : plot.curves) {
    if (curve.label.empty()) continue;
    const double width =
        24 + (1.25 * SvgCanvas::letter_width * static_cast<double>(curve.label.size()));
    if (x + width > SvgCanvas::width) {
      x = 0;
      canvas.height += SvgCanvas::line_height;
    }
    canvas.start_series(curve.api, curve.colour);
    canvas.body += fmt::format(R"(<rect x="{:.1f}" y="{:.1f}" width="10" height="10"/>)", x,
                               canvas.height - 11);
    canvas.text(x + 14, canvas.height - 2, curve.label);
    canvas.end_series();
    x += width;
  }
}

}  // namespace

void draw_plot(SvgCanvas& canvas, const Plot& plot) {
  draw_legend(canvas, plot);
  canvas.height += 2;
  canvas.paragraph(plot.y.title, "faint");
  const Box frame{.left = 68,
                  .top = canvas.height + 6,
                  .right = SvgCanvas::width - 20,
                  .bottom = canvas.height + 6 + plot.height};
  std::vector<double> xs;
  std::vector<double> ys;
  for (const Curve& curve : plot.curves) {
    std::ranges::transform(curve.points, std::back_inserter(xs), &PlotPoint::x);
    std::ranges::transform(curve.points, std::back_inserter(ys), &PlotPoint::y);
  }
  const Scale across(plot.x, std::ranges::min(xs), std::ranges::max(xs), frame.left, frame.right);
  const Scale up(plot.y, plot.y.is_log ? std::ranges::min(ys) / 3 : 0,
                 std::ranges::max(ys) * (plot.y.is_log ? 3.5 : 1.15), frame.bottom, frame.top);
  std::string grid;
  for (const double tick : across.ticks(2)) {
    grid += fmt::format("M{:.1f} {}V{}", across(tick), frame.top, frame.bottom);
    canvas.text(std::min(across(tick), frame.right - 4), frame.bottom + 14, across.text(tick),
                "faint middle");
  }
  for (const double tick : up.ticks(10)) {
    grid += fmt::format("M{} {:.1f}H{}", frame.left, up(tick), frame.right);
    canvas.text(frame.left - 5, up(tick) + 4, up.text(tick), "faint end");
  }
  canvas.body += fmt::format(R"(<path class="grid" d="{}"/>)", grid);
  canvas.text((frame.left + frame.right) / 2, frame.bottom + 29, plot.x.title, "faint middle");

  std::vector<Box> taken;
  // Guides lie under the points.
  for (const Curve& curve : plot.curves) {
    if (curve.kind == Curve::Kind::guide) draw_curve(canvas, curve, across, up);
  }
  for (const Curve& curve : plot.curves) {
    if (curve.kind != Curve::Kind::guide) draw_curve(canvas, curve, across, up);
    for (const PlotPoint& point : curve.points) {
      const double x = across(point.x);
      const double y = up(point.y);
      taken.push_back({.left = x - 4, .top = y - 4, .right = x + 4, .bottom = y + 4});
    }
  }
  for (const Curve& curve : plot.curves) {
    for (const PlotPoint& point : curve.points) {
      if (!point.label.empty())
        draw_label(canvas, point.label, across(point.x), up(point.y), frame, taken);
    }
  }
  canvas.height = frame.bottom + 34;
}

}  // namespace cc
