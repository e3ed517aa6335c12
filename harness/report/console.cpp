#include "harness/report/console.hpp"

#include <fmt/format.h>

#include "backends/api.hpp"
#include "harness/report/plateaus.hpp"
#include "harness/report/row_format.hpp"
#include "support/text.hpp"

namespace cc {
namespace {

std::string share_or_unknown(std::optional<double> rate, std::optional<double> peak) {
  return rate && !peak ? "?" : format_share(rate, peak);
}

Line line_of(const Row& row, const std::string& label) {
  if (!row.ok()) return {label, "", "", "", "", "", "", "", "", name_of(row.status)};
  const Estimate time = estimate_median(row.samples);
  std::string memory_share = share_or_unknown(row.gbps, row.peak_gbps);
  if (row.memory == MemoryLevel::cache) memory_share = "cached";
  if (row.memory == MemoryLevel::host) memory_share = "";
  return {label,
          format_time(time.value) + host_mark(row),
          fmt::format("+-{:.1f}%", 100 * time.half_width() / time.value),
          row.steps ? format_time(time.value / *row.steps) : "",
          format_rate(row.gflops),
          share_or_unknown(row.gflops, row.peak_gflops),
          format_rate(row.gbps),
          memory_share,
          name_of(row.bound),
          row.checked_against == CheckedAgainst::nothing ? "unchecked"
                                                         : "ok, " + name_of(row.checked_against)};
}

/// A note for each axis on which the device's preference stood in for the default.
void note_preferences(const Row& row, std::vector<std::string>& notes) {
  for (const Axis* axis : axes_of(known_apis())) {
    const auto value = row.axes.find(axis->name);
    // How buffers are allocated shows only in the device's memory.
    const bool shows = axis->scope != Axis::Scope::buffers || row.memory == MemoryLevel::device;
    if (shows && !axis->when_preferred.empty() && !row.requested.axes.contains(axis->name) &&
        value != row.axes.end() && value->second != axis->values.front())
      add_once(notes, fmt::format("{} {}.", api_title(row.api), axis->when_preferred));
  }
}

void add_trial(Document& document, const Rows& rows, const std::string& about) {
  const std::string point = point_label(rows.front());
  document.heading(rows.front().workload + (point.empty() ? "" : " " + point) +
                   (about.empty() ? "" : ": " + about));
  Table table{.header = {"API", "time", "spread", "each", "GFLOPS", "of peak", "GB/s", "of peak",
                         "bound", "check"},
              .alignment = "lrrrrrrr"};
  std::vector<std::string> notes;
  for (const Row& row : rows) {
    // A long label would push the table past 100 columns.
    std::string label = case_label(row);
    if (label.size() > 8) {
      const std::string brief = fmt::format("{} {}", api_title(row.api), table.lines.size() + 1);
      notes.push_back(brief + ":" + label.substr(api_title(row.api).size()));
      label = brief;
    }
    table.lines.push_back(line_of(row, label));
    if (row.precision) table.header[4] = rate_unit(*row.precision);
    if (row.steps) table.header[3] = "a " + row.step;
    note_preferences(row, notes);
  }
  document.table(table);
  if (const std::string verdict = verdict_on(rows); !verdict.empty())
    document.text("Verdict: " + verdict + ".");
  for (const std::string& note : notes) document.item(note);
  add_reasons(document, rows);
}

void add_plateaus(Document& document, const std::vector<Rows>& trials, const std::string& label) {
  std::vector<SweepPoint> points;
  Headline level;
  for (const Rows& rows : trials) {
    for (const Row& row : rows) {
      if (!row.ok() || case_label(row) != label || !row.requested.params.contains("working_set"))
        continue;
      level = headline(row);
      points.push_back({.bytes = row.requested.params.at("working_set"), .value = level.value});
    }
  }
  std::ranges::sort(points, {}, &SweepPoint::bytes);
  for (const Plateau& plateau : find_plateaus(points)) {
    level.value = plateau.value;
    document.item(
        fmt::format("{} {}: {}, {}", label, plateau.name, level.text(), plateau.extent()));
  }
}

void add_sweep(Document& document, const std::vector<Rows>& trials, const std::string& about) {
  document.heading(trials.front().front().workload + (about.empty() ? "" : ": " + about));
  Table table{.header = {"point"}};
  for (const Rows& rows : trials) {
    Line& line = table.lines.emplace_back(1, point_label(rows.front()));
    for (const Row& row : rows) {
      add_once(table.header, case_label(row));
      line.resize(table.header.size());
      line.begin()[std::ranges::find(table.header, case_label(row)) - table.header.begin()] =
          summary_of(row) + host_mark(row);
    }
  }
  table.alignment = "l" + std::string(table.header.size(), 'r');
  document.table(table);
  for (const std::string& label : table.header) add_plateaus(document, trials, label);
  Rows all;
  for (const Rows& rows : trials) all.insert(all.end(), rows.begin(), rows.end());
  add_reasons(document, all);
}

}  // namespace

void add_reasons(Document& document, const Rows& rows) {
  std::vector<std::string> reasons;
  for (const Row& row : rows) {
    if (!row.ok())
      add_once(reasons,
               fmt::format("{}, {}: {}", case_label(row), name_of(row.status), row.reason));
  }
  for (const std::string& reason : reasons) document.item(reason);
}

void add_device_heading(Document& document, const PhysicalDevice& device) {
  document.heading(device.id + ": " + device.name);
  const auto peak = [&](const char* name) {
    if (!device.peak.contains(name)) return std::string("unknown");
    const Figure& figure = device.peak.at(name);
    return fmt::format("{} {}{}", format_rate(figure.value), figure.unit,
                       figure.unverified ? " (unverified)" : "");
  };
  document.text(fmt::format("Theoretical peak: fp32 {}, memory {}.", peak("fp32"), peak("memory")));
  if (device.is_cpu)
    document.text("These are CPU figures, from software drivers. They say nothing of any GPU.");
}

void add_trials(Document& document, const std::vector<Rows>& trials, const std::string& about) {
  constexpr std::size_t long_sweep = 4;
  if (trials.size() >= long_sweep) {
    add_sweep(document, trials, about);
    return;
  }
  for (const Rows& rows : trials) add_trial(document, rows, &rows == trials.data() ? about : "");
}

void add_device_details(Document& document, const PhysicalDevice& device) {
  document.heading(device.id + ": " + device.name);
  document.text(fmt::format(
      "{}, {}{}", device.vendor,
      device.architecture.empty() ? "unknown architecture" : device.architecture,
      device.paired_by.empty() || device.is_cpu ? "" : "; APIs paired by " + device.paired_by));
  Table apis{.header = {"API", "version", "driver"}};
  for (const DeviceInfo& info : device.apis)
    apis.lines.push_back({api_title(info.api), info.version, info.driver});
  document.table(apis);
  Table peaks{.header = {"peak", "value", "", "formula"}, .alignment = "lr"};
  std::map<std::string, std::vector<std::string>> origins;
  for (const auto& [name, figure] : device.peak) {
    if (name != "units")
      peaks.lines.push_back({name, format_rate(figure.value), figure.unit,
                             (figure.inputs.size() > 1 ? figure.formula : "") +
                                 (figure.unverified ? " (unverified)" : "")});
    for (const Input& input : figure.inputs) add_once(origins[input.origin], input.name);
  }
  document.table(peaks);
  for (const auto& [origin, names] : origins)
    document.item(fmt::format("{}: from {}", fmt::join(names, ", "), origin));
  for (const char* name : {"fp32", "memory"}) {
    if (!device.peak.contains(name))
      document.item(fmt::format("The {} peak is unknown; --peaks can supply it.", name));
  }
}

}  // namespace cc
