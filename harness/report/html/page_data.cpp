#include "harness/report/html/page_data.hpp"

#include <fmt/format.h>

#include "harness/report/charts/charts.hpp"
#include "harness/report/charts/svg.hpp"
#include "harness/report/model/answers.hpp"
#include "harness/report/model/notes.hpp"
#include "harness/report/text/console.hpp"
#include "harness/report/text/tuning_table.hpp"
#include "support/text.hpp"

namespace cc {
namespace {

/// Its lines of text, and what it is sorted by: null, a number, or a unit and a number.
Json cell(std::vector<std::string> lines, Json key = {}) {
  std::erase(lines, "");
  return Json::array({lines, std::move(key)});
}

Json comparison_cell(const ReportedCase& each) {
  std::vector<std::string> lines;
  Json key;
  for (const auto* comparison : {&each.against_api, &each.against_variant}) {
    if (!*comparison) continue;
    lines.insert(lines.begin(), (*comparison)->text);
    if ((*comparison)->change.was_compared()) key = (*comparison)->change.speedup.value;
  }
  return cell(lines, key);
}

/// In the order of the table's columns in report.html.
Json case_cells(const Report& report, const ReportedWorkload& workload, const ReportedTrial& trial,
                const ReportedCase& each) {
  const Row& row = *each.row;
  std::vector<std::string> notes = each.notes;
  if (!row.tuned.empty()) notes.push_back("tuned to " + format_params(row.tuned));
  notes.push_back(energy_note(row, workload.measure));
  Json cells =
      Json::array({cell({workload.label, trial.point}, &workload - report.workloads.data()),
                   cell({report.devices[trial.device].label}, trial.device),
                   cell({case_label(row)}, api_place(row.api))});
  if (row.ok()) {
    const Estimate time = estimate_median(row.samples);
    const double spread = 100 * time.half_width() / time.value;
    cells.push_back(cell(
        {each.figure.text() + host_mark(row) + (row.cost == CostSource::counted ? " counted" : ""),
         fmt::format("+-{:.1f}% at {}", spread, format_coverage(row))},
        Json::array({each.figure.unit, each.figure.value})));
    cells.push_back(cell({share_of_peak(row), each.peak.empty() ? "" : "of " + each.peak},
                         row.percent_of_peak ? Json(*row.percent_of_peak) : Json()));
  } else {
    cells.insert(cells.end(), {cell({status_word(row)}), cell({})});
  }
  cells.push_back(comparison_cell(each));
  cells.push_back(cell(notes, each.notes.empty() ? Json()
                                                 : Json(row.is_fault() ? 0
                                                        : row.ok()     ? 1
                                                                       : 2)));
  return cells;
}

Json device_json(const ReportedDevice& device) {
  Document peaks;
  add_peaks(peaks, *device.device);
  return {{"label", device.label},
          {"about", provenance_of(device)},
          {"peak", peak_line(*device.device)},
          {"formulas", peaks.to_html(3)}};
}

Json answers_json(std::span<const ReportedWorkload> workloads, std::size_t device,
                  const std::string& api) {
  const std::optional<Answers> answers = answers_for(workloads, device, api);
  if (!answers) return {};
  return {{"peaks", answers->peaks}, {"apis", answers->apis}, {"faults", answers->faults}};
}

Json ranking_json(const ReportedWorkload& workload, const DeviceRanking& each,
                  const std::string& api) {
  std::vector<std::string> lines = {each.figure, each.faults,
                                    each.setting + (each.size.empty() ? "" : ", " + each.size),
                                    each.against_fastest};
  std::erase(lines, "");
  Json json = {{"lines", lines},
               {"fault", !each.faults.empty()},
               {"answers", answers_json({&workload, 1}, each.device, api)}};
  if (each.best != nullptr && has_plausible_share(*each.best)) {
    json["share"] = each.best->percent_of_peak.value_or(0);
    json["shareText"] = share_of_peak(*each.best);
  }
  return json;
}

/// The summary under one choice of the API filter. Each workload has a cell for each of its
/// devices.
Json summary_json(const Report& report, const std::string& api) {
  Json summary = {{"answers", Json::array()}, {"cells", Json::array()}};
  for (std::size_t device = 0; device < report.devices.size(); ++device)
    summary["answers"].push_back(answers_json(report.workloads, device, api));
  for (const ReportedWorkload& workload : report.workloads) {
    Json& cells = summary["cells"].emplace_back(Json::object());
    for (const DeviceRanking& each : workload.rankings)
      cells[std::to_string(each.device)] = ranking_json(workload, each, api);
  }
  return summary;
}

}  // namespace

Json page_data(const Report& report) {
  Json data = {{"devices", Json::array()},
               {"workloads", Json::array()},
               {"apis", Json::array()},
               {"topics", names_of<Topic>()},
               {"summaries", Json::array({summary_json(report, "")})},
               {"panels", Json::array()},
               {"cases", Json::array()}};
  for (const ReportedDevice& device : report.devices)
    data["devices"].push_back(device_json(device));
  for (const ReportedWorkload& workload : report.workloads)
    data["workloads"].push_back(
        {{"label", workload.label}, {"about", workload.about}, {"topic", name_of(workload.topic)}});
  for (const Chart& chart : charts_of(report))
    data["panels"].push_back({{"device", chart.device ? Json(*chart.device) : Json()},
                              {"workload", chart.workload},
                              {"html", svg_element(chart)}});
  std::vector<std::string> apis;
  report.for_each_case(
      [&](const ReportedWorkload& workload, const ReportedTrial& trial, const ReportedCase& each) {
        const std::string api = api_title(each.row->api);
        add_once(apis, each.row->api);
        data["cases"].push_back({{"device", trial.device},
                                 {"workload", workload.label},
                                 {"api", api},
                                 {"fault", each.row->is_fault()},
                                 {"cells", case_cells(report, workload, trial, each)}});
        if (each.row->tuning.empty()) return;
        Document tuning;
        add_tuning(tuning, *each.row, "");
        data["panels"].push_back({{"device", trial.device},
                                  {"workload", workload.label},
                                  {"api", api},
                                  {"html", tuning.to_html(3)}});
      });
  std::ranges::stable_sort(apis, {}, api_place);
  for (const std::string& api : apis) {
    data["apis"].push_back(api_title(api));
    data["summaries"].push_back(summary_json(only_api(report, api), api));
  }
  return data;
}

}  // namespace cc
