#include "harness/report/text/report_document.hpp"

#include <fmt/format.h>

#include <utility>

#include "harness/report/model/answers.hpp"
#include "harness/report/model/device_rankings.hpp"
#include "harness/report/model/notes.hpp"
#include "harness/report/model/plateaus.hpp"
#include "harness/report/text/tuning_table.hpp"
#include "support/text.hpp"

namespace cc {
namespace {

/// A table for each topic. A terminal has no room for the descriptions, and gets the sizes on a
/// line of their own.
void add_summary(Document& document, const Report& report, PageWidth width) {
  const std::size_t abreast = width == PageWidth::terminal ? 3 : 8;
  for (std::size_t first = 0; first < report.devices.size(); first += abreast) {
    TableRow header = {"", "what it is"};
    for (const ReportedDevice& each :
         std::span(report.devices).subspan(first, std::min(abreast, report.devices.size() - first)))
      header.push_back(each.label);
    std::map<Topic, std::vector<TableRow>> lines;
    for (const ReportedWorkload& workload : report.workloads) {
      TableRow line(header.size());
      TableRow sizes(header.size());
      for (DeviceRanking each : workload.rankings) {
        if (each.device < first || each.device >= first + abreast) continue;
        line.front() = workload.label;
        if (width == PageWidth::terminal)
          sizes[2 + each.device - first] = std::exchange(each.size, "");
        line[2 + each.device - first] = each.summary();
      }
      if (width != PageWidth::terminal) line[1] = workload.about;
      if (!line.front().empty()) lines[workload.topic].push_back(line);
      if (sizes != TableRow(header.size())) lines[workload.topic].push_back(sizes);
    }
    for (const auto& [topic, own] : lines) {
      header.front() = name_of(topic);
      document.table({.header = header, .lines = own});
    }
  }
}

/// One line for each of the trial's axes and variants, and one for its energy.
void add_lines(Table& table, const ReportedTrial& trial, const std::string& device,
               Measure measure) {
  std::vector<std::string> names;
  std::map<std::string, TableRow> lines;
  const auto put = [&](const std::string& name, const Row& row, const std::string& text) {
    add_once(names, name);
    TableRow& line = lines.try_emplace(name, TableRow{name, device}).first->second;
    line.resize(table.header.size());
    line.begin()[std::find(table.header.begin() + 2, table.header.end(), api_title(row.api)) -
                 table.header.begin()] = text;
  };
  for (const ReportedCase& each : trial.cases) {
    const Row& row = *each.row;
    const std::string name = setting_label(row);
    put(name, row, marked_summary(each, measure));
    if (const std::string energy = energy_note(row, measure); !energy.empty())
      put(name + (name.empty() ? "energy" : ", energy"), row, energy);
  }
  for (const Verdict& verdict : trial.verdicts) {
    if (verdict.is_of_variant) continue;
    const auto own = std::ranges::find(trial.cases, verdict.subject->variant,
                                       [](const ReportedCase& each) { return each.row->variant; });
    lines.at(setting_label(*own->row)).back() = verdict.text;
  }
  for (const std::string& name : names) table.lines.push_back(lines.at(name));
}

void add_workload(Document& document, const Report& report, const ReportedWorkload& workload) {
  std::vector<std::string> apis;
  for (const Row* row : rows_of(workload.trials)) add_once(apis, row->api);
  std::ranges::stable_sort(apis, {}, api_place);
  Table table{.header = {"case", "device"}, .alignment = "ll" + std::string(apis.size(), 'r')};
  std::ranges::transform(apis, std::back_inserter(table.header), api_title);
  table.header.emplace_back("verdict");
  for (const ReportedTrial& trial : workload.trials)
    add_lines(table, trial, report.devices[trial.device].label, workload.measure);
  document.heading(workload.label);
  if (!workload.about.empty()) document.text("What it is: " + workload.about + ".");
  document.table(table);
  for (const ReportedTrial& trial : workload.trials) {
    for (const Verdict& verdict : trial.verdicts) {
      if (verdict.is_of_variant)
        document.item(fmt::format("{}, {}{}.", report.devices[trial.device].label,
                                  trial.point.empty() ? "" : trial.point + ", ", verdict.text));
    }
  }
  for (const DeviceRanking& each : workload.rankings) {
    if (!each.against_fastest.empty())
      document.item(fmt::format("{}, at its best{}: {}.", report.devices[each.device].label,
                                each.size.empty() ? "" : " with " + each.size,
                                each.against_fastest));
  }
  for (const auto own : by_device(workload)) {
    const std::string device = report.devices[own.front().device].label + ": ";
    if (const std::string peaks = peaks_behind(own); !peaks.empty()) document.item(device + peaks);
    for (const CasePlateau& each :
         plateaus_of(rows_of(own), workload.measure, *report.devices[own.front().device].device))
      document.item(device + each.text());
    for (const std::string& note : notes_on(own)) document.item(device + note);
  }
  for (const ReportedTrial& trial : workload.trials) {
    for (const ReportedCase& each : trial.cases)
      add_tuning(document, *each.row, report.devices[trial.device].label);
  }
}

}  // namespace

Document report_document(const Report& report, PageWidth width) {
  Document document;
  document.heading("Results");
  document.text("Each workload's best rate on each device, and the fastest API.");
  add_summary(document, report, width);
  document.text(tally_of(report));
  for (const std::string& fault : faults_of(report)) document.item(fault);
  for (std::size_t device = 0; device < report.devices.size(); ++device) {
    if (const auto answers = answers_for(report.workloads, device, "");
        answers && report.workloads.size() > 1)
      document.item(
          fmt::format("{}: {} {}", report.devices[device].label, answers->peaks, answers->apis));
  }
  document.text(std::string(report_key) + " An empty cell was not run.");
  for (const ReportedDevice& each : report.devices) {
    document.item(each.label + ": " + provenance_of(each));
    for (const std::string& assumption : each.device->assumptions)
      document.item(fmt::format("{}: assumed: {}.", each.label, assumption));
  }
  for (const ReportedWorkload& workload : report.workloads)
    add_workload(document, report, workload);
  return document;
}

}  // namespace cc
