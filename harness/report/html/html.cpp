#include "harness/report/html/html.hpp"

#include <fmt/format.h>

#include "harness/report/charts/charts.hpp"
#include "harness/report/charts/svg.hpp"
#include "harness/report/model/device_rankings.hpp"
#include "harness/report/model/notes.hpp"
#include "harness/report/text/console.hpp"
#include "harness/report/text/tuning_table.hpp"
#include "harness/results/json.hpp"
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

Json summary_json(const ReportedWorkload& workload) {
  Json cells = Json::object();
  for (const DeviceRanking& each : workload.rankings)
    cells[std::to_string(each.device)] = {each.summary, each.against_fastest};
  return {{"label", workload.label}, {"cells", cells}};
}

Json page_data(const Report& report) {
  Json data = {{"devices", Json::array()},
               {"workloads", Json::array()},
               {"apis", Json::array()},
               {"panels", Json::array()},
               {"cases", Json::array()}};
  for (const ReportedDevice& device : report.devices)
    data["devices"].push_back(device_json(device));
  for (const ReportedWorkload& workload : report.workloads)
    data["workloads"].push_back(summary_json(workload));
  for (const Chart& chart : charts_of(report))
    data["panels"].push_back({{"device", chart.device ? Json(*chart.device) : Json()},
                              {"workload", chart.workload},
                              {"html", svg_element(chart)}});
  std::vector<std::string> apis;
  report.for_each_case(
      [&](const ReportedWorkload& workload, const ReportedTrial& trial, const ReportedCase& each) {
        const std::string api = api_title(each.row->api);
        add_once(apis, api);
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
  data["apis"] = apis;
  return data;
}

/// With no '<' the data cannot end its element or start a comment.
std::string script_json(const Json& data) {
  std::string safe;
  for (const char letter : dump(data)) {
    if (letter == '<') {
      safe += "\\u003c";
    } else {
      safe += letter;
    }
  }
  return safe;
}

/// The modules as one, since a single file has nowhere to import from.
std::string page_script() {
  std::string script;
  for (const char* name :
       {"elements.js", "address.js", "summary.js", "panels.js", "cases.js", "report.js"}) {
    for (const std::string& line : split(page_part(name), '\n')) {
      if (!line.starts_with("import ")) script += line + "\n";
    }
  }
  return script;
}

}  // namespace

std::string page_part(const std::string& name) {
  return read_text(built_in_path("harness/report/html/page/" + name));
}

std::string html_report(const Report& report, const Document& lead) {
  const std::vector<std::string> faults = faults_of(report);
  Document tally;
  tally.text(tally_of(report));
  for (const std::string& fault : faults) tally.item(fault);
  return fmt::format(
      fmt::runtime(page_part("report.html")),
      fmt::arg("style", page_part("chart.css") + page_part("report.css")),
      fmt::arg("state", faults.empty() ? "sound" : "faulty"), fmt::arg("tally", tally.to_html(2)),
      fmt::arg("key", markup_text(report_key)), fmt::arg("lead", lead.to_html(2)),
      fmt::arg("data", script_json(page_data(report))), fmt::arg("script", page_script()));
}

}  // namespace cc
