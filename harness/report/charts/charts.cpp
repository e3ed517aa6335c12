#include "harness/report/charts/charts.hpp"

#include <fmt/format.h>

#include "backends/api.hpp"
#include "harness/report/model/device_rankings.hpp"
#include "harness/report/model/notes.hpp"
#include "harness/report/model/plateaus.hpp"
#include "support/text.hpp"

namespace cc {
namespace {

constexpr std::size_t fewest_on_a_curve = 4;
constexpr std::size_t most_curves = 8;

std::string share_text(double share) {
  return share < 0.001 ? fmt::format("{:.2g}%", 100 * share) : fmt::format("{:.1f}%", 100 * share);
}

Bar bar_of(const Row& row, Measure measure, std::string label, std::optional<double> length) {
  Bar bar{.label = std::move(label),
          .api = api_title(row.api),
          .colour = api_place(row.api),
          .length = length,
          .text = status_word(row),
          .is_fault = row.is_fault()};
  if (!row.ok()) return bar;
  const Estimate time = estimate_median(row.samples);
  bar.spread = time.half_width() / time.value;
  bar.text = headline(row, measure).text() + host_mark(row) +
             (length ? ", " + share_text(*length) + " of best" : "");
  return bar;
}

BarGroup group_of(const ReportedTrial& trial, Measure measure) {
  BarGroup group{.label = trial.point};
  std::vector<std::string> shares;
  std::vector<std::string> energies;
  for (const ReportedCase& each : trial.cases) {
    const std::string label = case_label(*each.row);
    group.bars.push_back(bar_of(*each.row, measure, label, each.of_fastest));
    if (each.row->ok() && (each.row->percent_of_peak || share_of_peak(*each.row) == "cached"))
      shares.push_back(label + " " + share_of_peak(*each.row));
    if (const std::string energy = energy_note(*each.row, measure); !energy.empty())
      energies.push_back(fmt::format("{} {}", label, energy));
  }
  for (const Verdict& verdict : trial.verdicts)
    group.captions.push_back("Verdict: " + verdict.text + ".");
  if (!shares.empty())
    group.captions.push_back(fmt::format("Of the peak: {}.", fmt::join(shares, ", ")));
  if (!energies.empty())
    group.captions.push_back(fmt::format("Energy: {}.", fmt::join(energies, "; ")));
  return group;
}

/// The parameter with the most values, if those are enough for a curve and every trial has one.
std::string swept_parameter(std::span<const ReportedTrial> trials) {
  std::map<std::string, std::set<double>> values;
  for (const ReportedTrial& trial : trials) {
    for (const auto& [name, value] : trial.requested().params) values[name].insert(value);
  }
  std::erase_if(values, [&](const auto& each) {
    return each.second.size() < fewest_on_a_curve ||
           std::ranges::any_of(
               trials,
               [&](const auto& trial) { return !trial.requested().params.contains(each.first); });
  });
  const auto most =
      std::ranges::max_element(values, {}, [](const auto& each) { return each.second.size(); });
  return most == values.end() ? "" : most->first;
}

/// The point, without that parameter.
std::string other_values(const ReportedTrial& trial, const std::string& swept) {
  Row row{{.requested = trial.requested()}};
  row.requested.params.erase(swept);
  return point_label(row);
}

void add_point(Plot& plot, const Curve& style, const std::string& swept, const ReportedTrial& trial,
               const ReportedCase& each) {
  auto curve = std::ranges::find(plot.curves, style.label, &Curve::label);
  if (curve == plot.curves.end()) curve = plot.curves.insert(curve, style);
  curve->points.push_back(
      {.x = trial.requested().params.at(swept),
       .y = each.figure.value,
       .tip = fmt::format("{} at {}: {}", case_label(*each.row), trial.point, each.figure.text())});
  plot.x = {.title = swept,
            .unit = swept == "working_set" ? PlotAxis::Unit::bytes : PlotAxis::Unit::plain};
  plot.y = {.title = each.figure.is_time() ? "time" + each.figure.unit.substr(2) : each.figure.unit,
            .unit = each.figure.is_time() ? PlotAxis::Unit::nanoseconds : PlotAxis::Unit::plain};
}

void choose_scales(Plot& plot) {
  std::vector<double> across;
  std::vector<double> up;
  for (Curve& curve : plot.curves) {
    std::ranges::sort(curve.points, {}, &PlotPoint::x);
    for (const PlotPoint& point : curve.points) {
      across.push_back(point.x);
      up.push_back(point.y);
    }
  }
  const auto spans = [](const std::vector<double>& values, double factor) {
    return std::ranges::min(values) > 0 &&
           std::ranges::max(values) >= factor * std::ranges::min(values);
  };
  plot.x.is_log = spans(across, 8);
  plot.y.is_log = spans(up, 50);
}

void mark_plateaus(Chart& chart, Plot& plot, const std::vector<CasePlateau>& plateaus) {
  if (!plateaus.empty()) chart.subtitle += ", with the levels of " + plateaus.front().label;
  for (const CasePlateau& each : plateaus) {
    chart.notes.push_back(each.text() + ".");
    if (each.label != plateaus.front().label) continue;
    const double start = each.plateau.first_bytes;
    std::string name = each.plateau.name;
    if (each.plateau.next_bytes != 0)
      name += (name.empty() ? "to " : " to ") + format_bytes(each.plateau.last_bytes);
    if (name.empty()) name = "from " + format_bytes(start);
    plot.curves.push_back({.kind = Curve::Kind::guide,
                           .points = {{.x = start, .y = each.level.value},
                                      {.x = std::sqrt(start * each.plateau.last_bytes),
                                       .y = each.level.value,
                                       .label = name + ": " + each.level.text()},
                                      {.x = each.plateau.last_bytes, .y = each.level.value}}});
  }
}

/// A chart for each setting of the other parameters.
void add_sweeps(std::vector<Chart>& charts, const Chart& blank,
                std::span<const ReportedTrial> trials, const std::string& swept, Measure measure,
                const PhysicalDevice& device) {
  std::vector<std::string> settings;
  for (const ReportedTrial& trial : trials) add_once(settings, other_values(trial, swept));
  for (const std::string& setting : settings) {
    std::vector<ReportedTrial> own;
    std::ranges::copy_if(trials, std::back_inserter(own), [&](const ReportedTrial& trial) {
      return other_values(trial, swept) == setting;
    });
    Plot plot;
    for (const ReportedTrial& trial : own) {
      for (const ReportedCase& each : trial.cases) {
        const Row& row = *each.row;
        const bool is_plain =
            case_label(row) == api_title(row.api) && api_place(row.api) < known_apis().size();
        if (row.did_work())
          add_point(plot,
                    {.label = case_label(row),
                     .api = api_title(row.api),
                     .colour = is_plain ? api_place(row.api) : plot.curves.size()},
                    swept, trial, each);
      }
    }
    Chart& chart = charts.emplace_back(blank);
    chart.title += fmt::format(", by {}{}", swept, setting.empty() ? "" : ", with " + setting);
    if (!plot.curves.empty()) {
      choose_scales(plot);
      mark_plateaus(chart, plot, plateaus_of(rows_of(own), measure, device));
      chart.plot = plot;
    }
    std::ranges::move(notes_on(own), std::back_inserter(chart.notes));
  }
}

void add_workload_charts(std::vector<Chart>& charts, const Report& report,
                         const ReportedWorkload& workload, std::span<const ReportedTrial> trials) {
  Chart chart{.device = trials.front().device,
              .workload = workload.label,
              .title = workload.label,
              .subtitle = report.devices[trials.front().device].label};
  if (const std::string peaks = peaks_behind(trials); !peaks.empty()) chart.notes.push_back(peaks);
  if (const std::string swept = swept_parameter(trials); !swept.empty()) {
    add_sweeps(charts, chart, trials, swept, workload.measure,
               *report.devices[trials.front().device].device);
    return;
  }
  for (const ReportedTrial& trial : trials)
    chart.groups.push_back(group_of(trial, workload.measure));
  std::ranges::move(notes_on(trials), std::back_inserter(chart.notes));
  charts.push_back(std::move(chart));
}

/// Each device's best API at each point.
std::optional<Plot> devices_along_sweep(const Report& report, const ReportedWorkload& workload) {
  const std::string swept = swept_parameter(workload.trials);
  if (swept.empty() || workload.rankings.size() > most_curves) return std::nullopt;
  Plot plot;
  for (const ReportedTrial& trial : workload.trials) {
    const ReportedCase& best =
        *std::ranges::max_element(trial.cases, {}, &ReportedCase::of_fastest);
    const std::string others = other_values(trial, swept);
    if (best.of_fastest)
      add_point(
          plot,
          {.label = report.devices[trial.device].label + (others.empty() ? "" : " " + others),
           .colour = known_apis().size() + (others.empty() ? trial.device : plot.curves.size())},
          swept, trial, best);
  }
  if (plot.curves.empty() || plot.curves.size() > most_curves) return std::nullopt;
  choose_scales(plot);
  return plot;
}

Chart devices_chart(const Report& report, const ReportedWorkload& workload) {
  Chart chart{.workload = workload.label,
              .title = workload.label + ", by device",
              .subtitle = "Each device's best API",
              .plot = devices_along_sweep(report, workload)};
  for (const DeviceRanking& each : workload.rankings) {
    BarGroup& group =
        chart.groups.emplace_back(BarGroup{.label = report.devices[each.device].label});
    if (each.best == nullptr) {
      group.captions = {each.summary()};
      continue;
    }
    group.bars = {bar_of(*each.best, workload.measure, each.setting, each.of_fastest)};
    // The API is not the subject here, so choosing one must not fade it.
    group.bars.front().api = "";
    group.bars.front().colour = known_apis().size() + each.device;
    if (!each.size.empty()) group.label += ", " + each.size;
    if (!each.against_fastest.empty()) group.captions.push_back(each.against_fastest + ".");
    if (const std::string note = unchecked_note(*each.best); !note.empty())
      group.captions.push_back(note);
  }
  return chart;
}

Chart summary_chart(const Report& report) {
  Chart chart{.title = "Summary", .subtitle = tally_of(report), .notes = faults_of(report)};
  for (std::size_t device = 0; device < report.devices.size(); ++device) {
    BarGroup& group = chart.groups.emplace_back(
        BarGroup{.label = report.devices[device].label + ": best shares of the peak",
                 .captions = {provenance_of(report.devices[device])}});
    for (const ReportedWorkload& workload : report.workloads) {
      const auto own = std::ranges::find(workload.rankings, device, &DeviceRanking::device);
      if (own == workload.rankings.end()) continue;
      Bar& bar = group.bars.emplace_back(Bar{.label = workload.label, .text = own->summary()});
      if (own->best == nullptr || !own->best->percent_of_peak) continue;
      bar.colour = known_apis().size() + device;
      bar.length = std::min(1.0, *own->best->percent_of_peak / 100);
    }
  }
  chart.notes.emplace_back(report_key);
  return chart;
}

}  // namespace

std::vector<Chart> charts_of(const Report& report) {
  std::vector<Chart> charts;
  for (std::size_t device = 0; device < report.devices.size(); ++device) {
    if (auto roofline = roofline_of(report, device)) charts.push_back(std::move(*roofline));
  }
  for (const ReportedWorkload& workload : report.workloads) {
    for (const auto own : by_device(workload)) add_workload_charts(charts, report, workload, own);
    if (workload.rankings.size() > 1) charts.push_back(devices_chart(report, workload));
  }
  std::ranges::stable_sort(charts, {},
                           [](const Chart& chart) { return chart.device.value_or(SIZE_MAX); });
  return charts;
}

std::vector<Chart> standalone_charts(const Report& report) {
  std::vector<Chart> charts = charts_of(report);
  charts.insert(charts.begin(), summary_chart(report));
  return charts;
}

}  // namespace cc
