#include "harness/report/model/notes.hpp"

#include <fmt/format.h>

#include "support/text.hpp"

namespace cc {

std::vector<std::string> notes_on(std::span<const ReportedTrial> trials) {
  // The points at which a case has a note.
  std::map<std::pair<std::string, std::string>, std::vector<std::string>> points;
  std::vector<std::pair<std::string, std::string>> order;
  for (const ReportedTrial& trial : trials) {
    for (const ReportedCase& each : trial.cases) {
      for (const std::string& note : each.notes) {
        const auto [entry, is_new] = points.try_emplace({note, case_label(*each.row)});
        if (is_new) order.push_back(entry->first);
        add_once(entry->second, trial.point);
      }
    }
  }
  std::vector<std::string> tails;
  std::map<std::string, std::vector<std::string>> labels;
  for (const auto& key : order) {
    const std::vector<std::string>& at = points.at(key);
    const std::string tail =
        (at.size() == trials.size() ? "" : fmt::format(" at {}", fmt::join(at, ", "))) + ", " +
        key.first;
    add_once(tails, tail);
    labels[tail].push_back(key.second);
  }
  for (std::string& tail : tails)
    tail = fmt::format("{}{}", fmt::join(labels.at(tail), ", "), tail);
  return tails;
}

std::string peaks_behind(std::span<const ReportedTrial> trials) {
  std::vector<std::string> peaks;
  for (const ReportedTrial& trial : trials) {
    for (const ReportedCase& each : trial.cases) {
      if (!each.peak.empty()) add_once(peaks, each.peak);
    }
  }
  return peaks.empty() ? "" : fmt::format("The peak is {}.", fmt::join(peaks, ", or "));
}

std::string provenance_of(const ReportedDevice& device) {
  std::vector<std::string> drivers;
  drivers.reserve(device.device->apis.size());
  for (const DeviceInfo& info : device.device->apis)
    drivers.push_back(fmt::format("{} {} by {}", api_title(info.api), info.version, info.driver));
  const Results& results = *device.results;
  return fmt::format(
      "{}{}. Measured{} by version {}{}.",
      device.device->is_cpu ? "CPU figures, from software drivers. " : "", fmt::join(drivers, "; "),
      results.date.empty() ? "" : " " + results.date.substr(0, 10), results.tool_version,
      results.file.empty() ? "" : ", in " + results.file.filename().string());
}

std::vector<const Row*> rows_of(std::span<const ReportedTrial> trials) {
  std::vector<const Row*> rows;
  for (const ReportedTrial& trial : trials) {
    for (const ReportedCase& each : trial.cases) rows.push_back(each.row);
  }
  return rows;
}

}  // namespace cc
