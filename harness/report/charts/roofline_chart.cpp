#include <fmt/format.h>

#include "backends/api.hpp"
#include "harness/report/charts/charts.hpp"
#include "harness/report/model/notes.hpp"
#include "support/text.hpp"

namespace cc {
namespace {

/// More labels or notes than these could not be read. Each point still has its tooltip.
constexpr std::size_t most_labels = 40;
constexpr std::size_t most_notes = 6;

double operations_of(const Row& row) { return row.flops.value_or(row.counted_flops.value_or(0)); }

/// Where nothing has counted the bytes, each byte of the working set is taken to move once.
std::optional<double> intensity_of(const Row& row) {
  const double bytes = row.bytes.value_or(row.counted_bytes.value_or(row.working_set.value_or(0)));
  if (!row.did_work() || operations_of(row) <= 0 || bytes <= 0) return std::nullopt;
  return operations_of(row) / bytes;
}

Headline operation_rate(const Row& row) {
  return {.value = operations_of(row) / row.time(),
          .unit = rate_unit(row.precision.value_or(Precision::fp32))};
}

/// The best row of each trial, by its intensity.
std::map<double, const Row*> placed_rows(std::span<const ReportedTrial> trials) {
  std::map<double, const Row*> placed;
  for (const ReportedTrial& trial : trials) {
    const Row* fastest = std::ranges::max_element(trial.cases, {}, &ReportedCase::of_fastest)->row;
    const std::optional<double> intensity = intensity_of(*fastest);
    if (!intensity) continue;
    const Row*& best = placed[*intensity];
    if (best == nullptr || operation_rate(*fastest).value > operation_rate(*best).value)
      best = fastest;
  }
  return placed;
}

std::string why_absent(std::span<const ReportedTrial> trials) {
  const std::vector<const Row*> rows = rows_of(trials);
  const auto timed = std::ranges::find_if(rows, &Row::did_work);
  if (timed == rows.end()) return "Not timed";
  return (*timed)->flops ? "No bytes are counted" : "No arithmetic is counted";
}

PlotPoint point_of(const std::string& workload, double intensity, const Row& row) {
  return {.x = intensity,
          .y = operation_rate(row).value,
          .tip = fmt::format("{}: {} at {} a byte, {}{}{}", workload, operation_rate(row).text(),
                             format_rate(intensity), case_label(row),
                             row.memory == MemoryLevel::cache ? ", cached" : "",
                             unchecked_note(row).empty() ? "" : ", unchecked")};
}

void add_roofs(Chart& chart, Plot& plot, const PhysicalDevice& device,
               const std::set<Precision>& precisions) {
  double low = HUGE_VAL;
  double high = 0;
  for (const Curve& curve : plot.curves) {
    low = std::min(low, curve.points.front().x / 2);
    high = std::max(high, curve.points.back().x * 2);
  }
  const double gbps = device.figure("memory").value_or(0);
  const auto describe = [&](const std::string& name) {
    const auto figure = device.peak.find(name);
    return figure == device.peak.end()
               ? name + " unknown"
               : fmt::format("{} {} {}{}", name, format_rate(figure->second.value),
                             figure->second.unit, figure->second.unverified ? " (unverified)" : "");
  };
  std::vector<std::string> roofs = {describe("memory")};
  std::map<double, std::vector<std::string>> by_height;
  for (const Precision precision : precisions) {
    roofs.push_back(describe(name_of(precision)));
    by_height[device.figure(name_of(precision)).value_or(0)].push_back(name_of(precision));
  }
  for (const auto& [gflops, names] : by_height) {
    if (gflops <= 0 && gbps <= 0) continue;
    const double ridge = gflops <= 0 ? high : gbps <= 0 ? low : gflops / gbps;
    const double top = gflops <= 0 ? high * gbps : gflops;
    Curve& roof = plot.curves.emplace_back(Curve{.kind = Curve::Kind::guide});
    if (gbps > 0)
      roof.points.push_back({.x = std::min(low, ridge), .y = std::min(low, ridge) * gbps});
    roof.points.push_back({.x = ridge,
                           .y = top,
                           .label = gflops <= 0 || by_height.size() > 2
                                        ? ""
                                        : fmt::format("{} roof", fmt::join(names, ", "))});
    if (gflops > 0) roof.points.push_back({.x = std::max(high, 2 * ridge), .y = top});
  }
  chart.notes.insert(chart.notes.begin(), fmt::format("Roofs: {}.", fmt::join(roofs, "; ")));
}

}  // namespace

std::optional<Chart> roofline_of(const Report& report, std::size_t device) {
  Chart chart{.device = device,
              .title = "Roofline",
              .subtitle = report.devices[device].label + ", with the best API of each workload"};
  Plot plot{.x = {.title = "operations a byte", .is_log = true},
            .y = {.title = "GFLOPS, or GOPS", .is_log = true}};
  std::set<Precision> precisions;
  std::map<std::string, std::vector<std::string>> absent;
  for (const ReportedWorkload& workload : report.workloads) {
    const auto own = std::ranges::equal_range(workload.trials, device, {}, &ReportedTrial::device);
    if (own.empty()) continue;
    const std::map<double, const Row*> placed = placed_rows(own);
    if (placed.empty()) {
      absent[why_absent(own)].push_back(workload.label);
      continue;
    }
    Curve& curve = plot.curves.emplace_back();
    for (const auto& [intensity, row] : placed) {
      curve.points.push_back(point_of(workload.label, intensity, *row));
      precisions.insert(row->precision.value_or(Precision::fp32));
    }
    curve.colour = known_apis().size() + (placed.size() == 1 ? 0 : 1);
    if (plot.curves.size() <= most_labels)
      curve.points[curve.points.size() / 2].label = workload.label;
    chart.notes.push_back(placed.size() == 1
                              ? curve.points.front().tip + "."
                              : fmt::format("{}: {}, from {} to {} a byte.", workload.label,
                                            counted(placed.size(), "point"),
                                            format_rate(placed.begin()->first),
                                            format_rate(placed.rbegin()->first)));
  }
  if (plot.curves.empty()) return std::nullopt;
  if (plot.curves.size() > most_notes) {
    chart.notes.clear();
    plot.height *= 1.8;
  }
  add_roofs(chart, plot, *report.devices[device].device, precisions);
  for (const auto& [reason, names] : absent)
    chart.notes.push_back(fmt::format("{}, so not drawn: {}.", reason,
                                      names.size() > most_labels
                                          ? counted(names.size(), "workload")
                                          : fmt::format("{}", fmt::join(names, ", "))));
  chart.plot = plot;
  return chart;
}

}  // namespace cc
