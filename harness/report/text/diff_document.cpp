#include "harness/report/text/diff_document.hpp"

#include <fmt/format.h>

#include "harness/report/model/row_format.hpp"
#include "support/text.hpp"

namespace cc {
namespace {

void note_changes(const Diff& diff, const Row& old, const Row& row,
                  std::vector<std::string>& notes) {
  const DeviceInfo* was = diff.before->device_of(old).info_for(old.api);
  const DeviceInfo* now = diff.after->device_of(row).info_for(row.api);
  if (was != nullptr && now != nullptr && was->driver != now->driver)
    add_once(notes, fmt::format("The {} driver of {} changed from {} to {}.", api_title(row.api),
                                row.device, was->driver, now->driver));
  if (old.workload_hash != row.workload_hash)
    add_once(notes, fmt::format("The sources of {} changed.", row.workload));
  if (old.ok() && !row.ok()) notes.push_back(row.name + ": " + row.reason);
  if (!old.ok() || !row.ok()) return;
  if (old.tuned != row.tuned)
    notes.push_back(fmt::format("The tuning of {} changed from [{}] to [{}].", row.name,
                                format_params(old.tuned), format_params(row.tuned)));
  if (old.route != row.route || old.axes != row.axes)
    notes.push_back(fmt::format("The route or the default axes of {} changed.", row.name));
  if (const std::string note = unchecked_note(row); !note.empty())
    notes.push_back(fmt::format("{}: {}.", row.name, note));
}

std::string verdict_word(const CaseDiff& pair) {
  switch (pair.verdict) {
    using enum CaseDiff::Verdict;
    case only_old: return "only in the old";
    case only_new: return "only in the new";
    case broken: return "BROKEN";
    case fixed: return "fixed";
    case lost_check: return "NO LONGER CHECKED";
    case faster: return "faster";
    case slower: return "slower";
    case over: return "SLOWER";
    case other_work: return "not judged: the sizes differ";
    case undecided: break;
    default: return "";
  }
  switch (pair.change.value_or(Change{}).kind) {
    case Change::Kind::timers_differ: return "not judged: timers differ";
    case Change::Kind::too_few: return "not judged: too few samples";
    case Change::Kind::idle: return "not judged: no work was seen";
    default: return "not judged: too noisy to tell";
  }
}

TableRow diff_line(const CaseDiff& pair) {
  const auto figure = [](const Row* row) -> std::string {
    if (row == nullptr) return "";
    return row->ok() ? headline(*row).text() : status_word(*row);
  };
  std::string time;
  if (pair.change && pair.change->was_compared()) {
    const Estimate& ratio = pair.change->slowdown;
    time = fmt::format("{:+.1f}%", 100 * (ratio.value - 1));
    if (pair.change->kind != Change::Kind::too_few)
      time += fmt::format(" +- {:.1f}", 100 * ratio.half_width());
  }
  return {(pair.after != nullptr ? pair.after : pair.before)->name, figure(pair.before),
          figure(pair.after), time, verdict_word(pair)};
}

std::string watched_change(const Diff& diff, const CaseDiff& pair) {
  if (!pair.change) return pair.verdict == CaseDiff::Verdict::only_new ? "new" : verdict_word(pair);
  const bool on_cpu = diff.after->device_of(*pair.after).is_cpu;
  return format_change(between_runs(*pair.change, run_to_run_noise(*pair.before, on_cpu)));
}

}  // namespace

Document watch_document(const Diff& from_first, const Diff& from_last) {
  Table table{.header = {"case", "against the first run", "against the last"}};
  // Both begin with the latest run's rows.
  for (std::size_t i = 0; i < from_last.after->rows.size(); ++i)
    table.lines.push_back({from_last.after->rows[i].name,
                           watched_change(from_first, from_first.cases[i]),
                           watched_change(from_last, from_last.cases[i])});
  Document document;
  document.table(table);
  return document;
}

std::vector<JunitTest> diff_tests(const Diff& diff) {
  std::vector<JunitTest> tests;
  for (const CaseDiff& pair : diff.cases) {
    const Row& row = *(pair.after != nullptr ? pair.after : pair.before);
    const TableRow line = diff_line(pair);
    JunitTest test{
        .group = row.workload,
        .name = row.name,
        .message = line[4].empty() ? row.reason : line[4],
        .output = {fmt::format("old: {}; new: {}; time: {}", line[1], line[2], line[3])}};
    if (!line[3].empty()) test.message += ", " + line[3];
    if (pair.before == nullptr || !row.ok()) test.outcome = JunitTest::Outcome::skipped;
    if (pair.fails()) test.outcome = JunitTest::Outcome::failure;
    tests.push_back(test);
  }
  if (diff.paired() == 0 || diff.after->interrupted)
    tests.push_back({.group = "diff",
                     .name = "every case",
                     .outcome = JunitTest::Outcome::error,
                     .message = diff.paired() == 0 ? "The two files have no case in common."
                                                   : "The new run was interrupted."});
  return tests;
}

Document diff_document(const Diff& diff) {
  std::vector<std::string> notes;
  if (diff.before->tool_version != diff.after->tool_version)
    notes.push_back(fmt::format("The tool changed from {} to {}.", diff.before->tool_version,
                                diff.after->tool_version));
  Table table{.header = {"case", "old", "new", "time", ""}, .alignment = "lrrr"};
  for (const CaseDiff& pair : diff.cases) {
    table.lines.push_back(diff_line(pair));
    if (pair.before != nullptr && pair.after != nullptr)
      note_changes(diff, *pair.before, *pair.after, notes);
  }
  Document document;
  document.heading(fmt::format("{} against {}", diff.after->file.generic_string(),
                               diff.before->file.generic_string()));
  document.table(table);
  for (const std::string& note : notes) document.item(note);
  document.text(fmt::format(
      "{} cases paired; {} stopped being ok or slowed by more than {}% and the noise{}.",
      diff.paired(), diff.regressions(), format_number(diff.threshold_percent),
      diff.unjudged() == 0 ? "" : fmt::format("; {} could not be judged", diff.unjudged())));
  if (diff.losses() != 0)
    document.text(
        fmt::format("{} of the old run vanished or lost a check.", counted(diff.losses(), "case")));
  if (diff.after->interrupted) document.text("The new run was interrupted.");
  return document;
}

}  // namespace cc
