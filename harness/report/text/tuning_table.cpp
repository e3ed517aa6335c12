#include "harness/report/text/tuning_table.hpp"

#include <fmt/format.h>

#include "harness/report/model/row_format.hpp"
#include "support/text.hpp"

namespace cc {

void add_tuning(Document& document, const Row& row, const std::string& device) {
  if (row.tuning.empty()) return;
  std::vector<Candidate> ranked = row.tuning;
  std::ranges::stable_sort(ranked, {}, &Candidate::score);
  const Candidate& best = ranked.front();
  const std::string point = point_label(row);
  document.heading(fmt::format(
      "Tuning {}{} on {}{}: {}", row.workload, point.empty() ? "" : " " + point, case_label(row),
      device.empty() ? "" : ", " + device, counted(ranked.size(), "candidate")));
  Table table{.header = keys_of(best.values),
              .alignment = std::string(best.values.size() + 2, 'r')};
  table.header.insert(table.header.end(), {"time", "of the best", "", "rejected"});
  for (const Candidate& candidate : ranked) {
    TableRow& line = table.lines.emplace_back();
    for (const auto& [name, value] : candidate.values) line.push_back(format_number(value));
    line.resize(best.values.size());
    const auto ratio = ratio_to_best(candidate, ranked);
    line.insert(line.end(), {candidate.time ? format_time(candidate.time.value_or(0)) : "",
                             ratio ? fmt::format("{:.3f}x", *ratio) : "",
                             candidate.values == row.tuning.front().values ? "default" : "",
                             candidate.rejection});
  }
  document.table(table);
  if (!best.time) return;
  if (std::ranges::any_of(
          ranked, [&](const Candidate& each) { return each.time && each.work != best.work; }))
    document.item("The cost depends on the values, so ratios are of the time for the same work.");
  std::vector<std::string> options;
  std::vector<std::string> keys;
  for (const auto& [name, value] : best.values) {
    options.push_back(fmt::format("--set {}={}", name, format_number(value)));
    const bool is_float = std::ranges::count(row.real_tunables, name) != 0;
    keys.push_back(fmt::format("{} = {}", name, format_number(value, is_float)));
  }
  document.text(fmt::format("{}, for the command line or the workload file:",
                            row.ok() ? "The winner" : "The best so far"));
  document.code(fmt::format("{}", fmt::join(options, " ")));
  document.code(fmt::format("[tune]\n{}", fmt::join(keys, "\n")));
}

}  // namespace cc
