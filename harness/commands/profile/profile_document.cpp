// A profile in words and tables.

#include <fmt/format.h>

#include "harness/commands/profile/profile_report.hpp"
#include "harness/explain/gap_report.hpp"
#include "harness/report/model/row_format.hpp"
#include "harness/report/text/console.hpp"
#include "support/text.hpp"

namespace cc {
namespace {

constexpr std::size_t most_minor_findings = 6;
constexpr std::size_t most_lines_shown = 8;

std::string percent(double share) {
  return share < 0.005 ? "<1%" : fmt::format("{:.0f}%", 100 * share);
}

/// "512", "16.8 M", or nothing for zero.
std::string brief_count(double count) {
  if (count < 10'000) return count < 0.5 ? "" : with_commas(count);
  std::size_t thousands = 0;
  for (; count >= 999.5 && thousands < 4; ++thousands) count /= 1000;
  return fmt::format("{:.3g} {}", count, " kMGT"[thousands]);
}

std::string pass_name(const PassProfile& pass) {
  return pass.label + " " + Path(pass.shader).filename().string();
}

void add_times(Document& document, const ProfileStudy& study) {
  Table table{.header = {"pass", "API", "time", "of frame", "GFLOPS", "of peak", "GB/s", "of peak"},
              .alignment = "llrrrrrr"};
  for (const PassProfile& pass : study.profile.passes) {
    for (std::string name = pass_name(pass); const Row& row : study.rows_of(pass))
      table.lines.push_back({std::exchange(name, ""), api_title(row.api),
                             format_time(row.time()) + host_mark(row),
                             percent(study.share_on(row, pass)), format_rate(row.gflops),
                             share_or_unknown(row.gflops, row.peak_gflops), format_rate(row.gbps),
                             memory_share(row)});
  }
  document.heading("Measured times, with rates of counted work");
  if (table.lines.empty()) {
    document.text("No API timed it, so only the counts and the model follow.");
  } else {
    document.table(table);
  }
  Rows all;
  for (const PassProfile& pass : study.profile.passes) {
    const Rows rows = study.rows_of(pass);
    std::ranges::copy(rows, std::back_inserter(all));
    if (rows.empty() || !rows.front().peak_gflops) continue;
    if (const Precision precision = rows.front().precision.value_or(Precision::fp32);
        precision != Precision::fp32)
      document.item(fmt::format("{} is compared with the {} peak, which is {} GFLOPS.", pass.label,
                                name_of(precision), format_rate(rows.front().peak_gflops)));
  }
  add_cached_share(document, all, *study.device);
  add_reasons(document, study.rows);
}

void add_limits(Document& document, const ProfileStudy& study) {
  document.heading("What limits each pass, by the model");
  Table table{.header = {"pass", "FLOPs", "bytes", "limited by", "estimate", "at its peak",
                         "registers", "occupancy"},
              .alignment = "lrrlrrrr"};
  std::vector<std::string> notes;
  for (const PassProfile& pass : study.profile.passes) {
    if (!pass.why_uncounted.empty())
      notes.push_back(
          fmt::format("The work of {} was not counted: {}.", pass.label, pass.why_uncounted));
    if (pass.estimated_time == 0) continue;
    if (pass.work.error >= 0.005)
      notes.push_back(
          fmt::format("The counts of {} come from a sample, and are good to about +-{:.0f}%.",
                      pass.label, std::ceil(100 * pass.work.error)));
    if (!pass.work.caveat.empty()) notes.push_back(pass.work.caveat);
    const Figures& code = pass.code;
    table.lines.push_back({pass_name(pass), brief_count(pass.work.all_flops()),
                           brief_count(pass.work.bytes), name_of(pass.bound),
                           format_time(pass.estimated_time), format_time(pass.time_at_peak),
                           code.contains("registers") ? format_number(code.at("registers")) : "",
                           code.contains("occupancy") ? percent(code.at("occupancy")) : ""});
  }
  if (!table.lines.empty()) document.table(table);
  for (const std::string& note : notes) document.item(note);
}

void add_findings(Document& document, const ProfileStudy& study) {
  document.heading("Findings, with the largest share of the time first");
  const std::vector<RankedFinding> all = study.findings();
  const auto minor = static_cast<std::size_t>(std::ranges::count_if(all, &RankedFinding::is_minor));
  if (minor == all.size()) document.text("No finding accounts for a tenth of its pass's time.");
  std::set<std::string> explained;
  for (std::size_t minor_shown = 0; const RankedFinding& each : all) {
    const auto& [diagnostic, factor, share, gain] = *each.finding;
    const std::string start =
        fmt::format("{}: {}{}, factor {:.3g}, {} of {}.", diagnostic.location, diagnostic.kind,
                    each.is_minor() ? " (minor)" : "", factor, percent(share), each.pass->label);
    if (!each.is_minor() && gain < 1.05) {
      document.item(
          fmt::format("{} {} Fixing it gains time only once the other findings are fixed.", start,
                      diagnostic.sentences()));
    } else if (!each.is_minor()) {
      document.item(
          fmt::format("{} {} That alone should make the pass about {:.{}f} times as fast.", start,
                      diagnostic.sentences(), gain, gain < 10 ? 1 : 0));
    } else if (minor_shown++ < most_minor_findings) {
      // Unrolled code repeats one fault on many lines.
      const bool is_new = explained.insert(diagnostic.fix).second;
      document.item(is_new ? fmt::format("{} {}", start, diagnostic.sentences())
                           : start + " The advice is as above.");
    }
  }
  if (minor > most_minor_findings)
    document.item(fmt::format("--json lists {}.",
                              counted(minor - most_minor_findings, "more minor finding")));
}

void add_lines(Document& document, const PassProfile& pass) {
  constexpr std::size_t widest_source = 36;
  std::vector<LineProfile> lines = pass.lines;
  if (lines.empty()) return;
  std::ranges::stable_sort(lines, std::greater{}, &LineProfile::share);
  lines.resize(std::min(lines.size(), most_lines_shown));
  std::ranges::sort(lines, {}, &LineProfile::location);
  document.heading(fmt::format("The costliest lines of {}", pass_name(pass)));
  Table table{.header = line_titles(), .alignment = "l" + std::string(line_titles().size(), 'r')};
  table.header.insert(table.header.begin(), "line");
  table.header.emplace_back("source");
  for (const LineProfile& line : lines) {
    const auto& [file, number] = line.location;
    TableRow& row = table.lines.emplace_back(line_figures(line));
    row.insert(row.begin(), file == pass.shader
                                ? std::to_string(number)
                                : fmt::format("{}:{}", Path(file).filename().string(), number));
    const std::vector<std::string> text = source_text(file);
    const std::vector<std::string> parts =
        wrap(number - 1 < text.size()
                 ? text[number - 1].substr(
                       std::min(text[number - 1].find_first_not_of(" \t"), text[number - 1].size()))
                 : "",
             widest_source);
    row.push_back(parts.empty() ? "" : parts.front() + (parts.size() > 1 ? " ..." : ""));
  }
  document.table(table);
}

}  // namespace

TableRow line_titles() {
  return {"time", "FLOPs", "instructions", "sectors", "bank passes", "texels", "active"};
}

TableRow line_figures(const LineProfile& line) {
  return {percent(line.share),
          brief_count(line.flops),
          brief_count(line.instructions),
          brief_count(line.transactions),
          brief_count(line.bank_passes),
          brief_count(line.texels),
          percent(line.active_lanes())};
}

std::vector<std::string> source_text(const std::string& file) {
  if (is_spirv_file(file) || !is_file(file)) return {};
  std::string text = read_text(file);
  std::erase(text, '\r');
  return split(text, '\n');
}

Document profile_summary(const ProfileStudy& study) {
  Document document;
  document.heading(fmt::format("Profile of {} on {}", study.workload->name, study.device->name));
  if (!study.device->peak.empty()) document.text(peak_line(*study.device));
  if (study.device->is_cpu && !study.rows.empty())
    document.text(
        "The measured times are a CPU's, from software drivers. They say nothing of any GPU.");
  document.text(study.profile.gpu.description());
  for (const std::string& assumption : study.workload->assumptions)
    document.item("Assumed: " + assumption);
  if (const auto timed = std::ranges::find_if(study.rows, &Row::ok);
      timed != study.rows.end() && !timed->params.empty())
    document.item(fmt::format("The counts are for {}.", format_params(timed->params)));
  add_times(document, study);
  add_limits(document, study);
  add_findings(document, study);
  add_api_gaps(document, study.gaps);
  return document;
}

Document profile_document(const ProfileStudy& study) {
  Document document = profile_summary(study);
  for (const PassProfile& pass : study.profile.passes) add_lines(document, pass);
  return document;
}

}  // namespace cc
