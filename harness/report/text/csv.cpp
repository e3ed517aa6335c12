#include "harness/report/text/csv.hpp"

#include <fmt/format.h>

#include "harness/report/text/document.hpp"
#include "support/text.hpp"

namespace cc {
namespace {

std::string csv_number(std::optional<double> value) { return value ? format_number(*value) : ""; }

std::string csv_list(const std::vector<std::string>& texts, const char* separator) {
  return csv_text(fmt::format("{}", fmt::join(texts, separator)));
}

/// What it is against, the speed-up with its interval, and the verdict.
std::string csv_comparison(const std::optional<Comparison>& comparison) {
  if (!comparison) return ",,,,";
  const Estimate& ratio = comparison->change.speedup;
  return fmt::format("{},{},{}", csv_text(comparison->other),
                     comparison->change.was_compared()
                         ? fmt::format("{:.6g},{:.6g},{:.6g}", ratio.value, ratio.low, ratio.high)
                         : ",,",
                     csv_text(comparison->text));
}

std::string csv_line(const ReportedDevice& device, const ReportedCase& reported, bool is_best) {
  const Row& row = *reported.row;
  const DeviceInfo* info = device.device->info_for(row.api);
  const Row invariant{{.api = row.api, .requested = row.requested}};
  TableRow fields = {csv_text(row.name), "", "", "", ""};
  if (row.ok())
    fields = {fields.front(), std::to_string(row.iterations), csv_number(row.time()),
              csv_number(row.issue_time), "ns"};
  for (const std::string& word :
       TableRow{row.workload, row.workload_hash, setting_label(invariant), row.api, row.device,
                device.device->name, device.device->is_cpu ? "cpu" : "gpu",
                info == nullptr ? "" : info->driver, name_of(row.status), row.reason,
                name_of(row.checked_against), name_of(row.timer)})
    fields.push_back(csv_text(word));
  for (const auto number : {row.gflops, row.gbps, row.peak_gflops, row.peak_gbps})
    fields.push_back(csv_number(number));
  fields.insert(
      fields.end(),
      {csv_text(name_of(row.bound)), csv_number(row.percent_of_peak),
       csv_text(device.results->date), csv_text(device.results->file.generic_string()),
       csv_list(row.unchecked, ", "), csv_number(row.items_per_second), csv_number(row.joules),
       csv_number(row.watts), csv_text(row.variant),
       row.ok() ? csv_number(reported.figure.value) : "", csv_text(reported.figure.unit),
       is_best ? "true" : "false", csv_text(reported.peak), csv_comparison(reported.against_api),
       csv_comparison(reported.against_variant), csv_text(format_params(row.tuned)),
       csv_list(row.warnings, " "), csv_text(name_of(row.cost)), csv_number(row.count_error)});
  return fmt::format("{}\n", fmt::join(fields, ","));
}

}  // namespace

std::string tidy_csv(const Report& report) {
  std::set<const Row*> best;
  for (const ReportedWorkload& workload : report.workloads) {
    for (const DeviceRanking& each : workload.rankings) best.insert(each.best);
  }
  std::map<std::tuple<const Results*, const PhysicalDevice*, const Row*>, std::string> lines;
  report.for_each_case([&](const auto&, const ReportedTrial& trial, const ReportedCase& each) {
    const ReportedDevice& device = report.devices[trial.device];
    lines[{device.results, device.device, each.row}] =
        csv_line(device, each, best.contains(each.row));
  });
  std::string text =
      "name,iterations,real_time,cpu_time,time_unit,workload,workload_hash,requested,api,device,"
      "device_name,device_type,driver,status,reason,checked_against,timer,gflops,gbps,peak_gflops,"
      "peak_gbps,bound,percent_of_peak,date,file,unchecked,items_per_second,joules,watts,variant,"
      "figure,unit,best,peak,baseline,speedup,speedup_low,speedup_high,verdict,first_variant,"
      "variant_speedup,variant_speedup_low,variant_speedup_high,variant_verdict,tuned,warnings,"
      "cost,count_error\n";
  for (const auto& [place, line] : lines) text += line;
  return text;
}

}  // namespace cc
