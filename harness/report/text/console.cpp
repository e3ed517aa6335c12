#include "harness/report/text/console.hpp"

#include <fmt/format.h>

#include "backends/api.hpp"
#include "harness/report/model/plateaus.hpp"
#include "harness/report/model/row_format.hpp"
#include "harness/report/model/verdicts.hpp"
#include "harness/report/text/tuning_table.hpp"
#include "support/text.hpp"

namespace cc {
namespace {

std::string check_cell(const Row& row) {
  if (row.checked_against == CheckedAgainst::nothing) return "unchecked";
  return (row.unchecked.empty() ? "ok, " : "part, ") + name_of(row.checked_against);
}

/// The API, and the values that tell the row from that API's others. The rest go in the notes.
std::string brief_label(const Row& row, const Rows& rows, std::vector<std::string>& notes) {
  std::string label = api_title(row.api);
  for (const auto& axis : row.requested.axes) {
    if (axis.first == own_kernel_axis) {
      label += " own kernel";
      continue;
    }
    std::vector<std::string> values;
    for (const Row& other : rows) {
      if (other.api == row.api && other.axes.contains(axis.first))
        add_once(values, other.axes.at(axis.first));
    }
    if (values.size() > 1) label += " " + axis.second;
    add_once(notes, fmt::format("{} has --{}={}.", api_title(row.api), axis.first,
                                fmt::join(values, ",")));
  }
  return row.variant.empty() ? label : label + " " + row.variant;
}

/// "Vulkan, OpenGL: text", once for each text that is not empty.
void add_notes(Document& document, const Rows& rows,
               const std::function<std::string(const Row&)>& text_of) {
  std::map<std::string, std::vector<std::string>> labels;
  for (const Row& row : rows) {
    if (row.ok()) add_once(labels[text_of(row)], case_label(row));
  }
  labels.erase("");
  for (const auto& [text, names] : labels)
    document.item(fmt::format("{}: {}", fmt::join(names, ", "), text));
}

void add_caveats(Document& document, const Rows& rows) {
  add_notes(document, rows,
            [](const Row& row) { return row.unchecked.empty() ? "" : unchecked_note(row); });
  add_notes(document, rows, [](const Row& row) {
    return row.restored.empty() ? ""
                                : fmt::format(
                                      "'{}' restored before each iteration, outside the timed "
                                      "span, because the work depends on it.",
                                      fmt::join(row.restored, "', '"));
  });
  add_reasons(document, rows);
}

TableRow line_of(const Row& row, const std::string& label) {
  if (!row.ok()) return {label, "", "", "", "", "", "", "", "", "", status_word(row)};
  const Estimate time = estimate_median(row.samples);
  return {label,
          format_time(time.value) + host_mark(row),
          fmt::format("+-{:.1f}%", 100 * time.half_width() / time.value),
          row.steps ? format_time(time.value / *row.steps) : "",
          row.items_per_second ? format_rate(headline(row).value) : "",
          format_rate(row.gflops),
          share_or_unknown(row.gflops, row.peak_gflops),
          format_rate(row.gbps),
          memory_share(row),
          bound_name(row),
          check_cell(row)};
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

void add_energy(Document& document, const Rows& rows, const std::string& point) {
  std::vector<std::string> figures;
  for (const Row& row : rows) {
    if (const std::string note = energy_note(row, measure_of(pointers_to(rows))); !note.empty())
      figures.push_back(case_label(row) + " " + note);
  }
  if (!figures.empty())
    document.item(fmt::format("Energy{}: {}.", point.empty() ? "" : " with " + point,
                              fmt::join(figures, "; ")));
}

void add_counted_work(Document& document, const Rows& rows) {
  std::vector<std::string> sentences;
  for (const Row& row : rows) {
    if (row.cost != CostSource::counted) continue;
    add_once(sentences,
             fmt::format("The work{} was {}: {} FLOPs and {} bytes in an iteration.",
                         row.variant.empty() ? "" : " of " + row.variant, count_note(row),
                         with_commas(row.flops.value_or(0)), with_commas(row.bytes.value_or(0))));
  }
  for (const std::string& sentence : sentences) document.item(sentence);
}

void add_trial(Document& document, const Rows& rows, const std::string& about) {
  const std::string point = point_label(rows.front());
  document.heading(rows.front().workload + (point.empty() ? "" : " " + point) +
                   (about.empty() ? "" : ": " + about));
  Table table{.header = {"API", "time", "spread", "each", "G items/s", "GFLOPS", "of peak", "GB/s",
                         "of peak", "bound", "check"},
              .alignment = "lrrrrrrrr"};
  std::vector<std::string> notes;
  for (const Row& row : rows) {
    table.lines.push_back(line_of(row, brief_label(row, rows, notes)));
    if (row.precision) table.header[5] = rate_unit(*row.precision);
    if (row.steps) table.header[3] = "a " + row.step;
    note_preferences(row, notes);
  }
  document.table(table);
  if (const std::string verdict = verdict_on(pointers_to(rows));
      !verdict.empty() && rows.front().variant.empty())
    document.text("Verdict: " + verdict + ".");
  if (const auto timed = std::ranges::find_if(rows, &Row::ok); timed != rows.end())
    document.item(fmt::format(
        "Times are medians of {} samples. The spread is half of a {} confidence interval.",
        timed->samples.size(), format_coverage(*timed)));
  add_counted_work(document, rows);
  add_energy(document, rows, "");
  for (const std::string& note : notes) document.item(note);
  add_caveats(document, rows);
}

void add_sweep(Document& document, const std::vector<Rows>& trials, const std::string& about,
               const PhysicalDevice& device) {
  Rows all;
  for (const Rows& rows : trials) all.insert(all.end(), rows.begin(), rows.end());
  const Measure measure = measure_of(pointers_to(all));
  document.heading(trials.front().front().workload + (about.empty() ? "" : ": " + about));
  Table table{.header = {"point"}};
  for (const Rows& rows : trials) {
    TableRow& line = table.lines.emplace_back(1, point_label(rows.front()));
    for (const Row& row : rows) {
      add_once(table.header, case_label(row));
      line.resize(table.header.size());
      line.begin()[std::ranges::find(table.header, case_label(row)) - table.header.begin()] =
          summary_of(row, measure) + host_mark(row);
    }
  }
  table.alignment = "l" + std::string(table.header.size(), 'r');
  document.table(table);
  for (const CasePlateau& each : plateaus_of(pointers_to(all), measure, device))
    document.item(each.text());
  for (const Rows& rows : trials) add_energy(document, rows, point_label(rows.front()));
  add_caveats(document, all);
}

}  // namespace

void add_reasons(Document& document, const Rows& rows) {
  std::vector<std::pair<std::string, std::vector<std::string>>> reasons;
  std::vector<std::string> lines;
  for (const Row& row : rows) {
    if (row.ok()) continue;
    // The finding is printed once for all the rows that it explains.
    const bool is_explained = !row.shader_fault.empty() && !row.symptom.empty();
    if (is_explained) add_once(lines, "The shader is at fault: " + row.shader_fault);
    const std::string text =
        status_word(row) + ": " + (is_explained ? "In this run, " + row.symptom : row.reason);
    if (reasons.empty() || reasons.back().first != text) reasons.emplace_back(text, TableRow{});
    add_once(reasons.back().second, case_label(row));
  }
  for (const auto& [text, labels] : reasons)
    add_once(lines, fmt::format("{}, {}", fmt::join(labels, ", "), text));
  for (const std::string& line : lines) document.item(line);
}

void add_assumptions(Document& document, const PhysicalDevice& device) {
  if (!device.assumptions.empty())
    document.text(fmt::format("Assumed until --peaks says otherwise: {}.",
                              fmt::join(device.assumptions, "; ")));
}

std::string peak_line(const PhysicalDevice& device) {
  const auto peak = [&](const char* name) {
    if (!device.peak.contains(name)) return std::string("unknown");
    const Figure& figure = device.peak.at(name);
    return fmt::format("{} {}{}", format_rate(figure.value), figure.unit,
                       figure.unverified ? " (unverified)" : "");
  };
  return fmt::format("Theoretical peak: fp32 {}, memory {}.", peak("fp32"), peak("memory"));
}

void add_cached_share(Document& document, const Rows& rows, const PhysicalDevice& device) {
  double fastest = 0;
  for (const Row& row : rows) {
    if (row.cost == CostSource::counted && row.memory == MemoryLevel::cache)
      fastest = std::max(fastest, row.gbps.value_or(0));
  }
  const std::optional<double> peak = device.figure("memory");
  if (fastest == 0 || !peak) return;
  document.item(fmt::format(
      "'cached' means that the data fits in the cache, so the memory peak is not its limit. The "
      "fastest such row is {}.",
      fastest > *peak ? "faster than memory could be"
                      : "at " + format_share(fastest, peak) + " of that peak"));
}

void add_device_heading(Document& document, const PhysicalDevice& device) {
  document.heading(device.id + ": " + device.name);
  document.text(peak_line(device));
  add_assumptions(document, device);
  for (const DeviceInfo& info : device.apis) {
    if (std::ranges::count(device.other_drivers, info.api, &DeviceInfo::api) != 0)
      document.text(fmt::format("{} has several drivers, and uses {}; --driver chooses.",
                                api_title(info.api), info.driver));
  }
  if (device.is_cpu)
    document.text("These are CPU figures, from software drivers. They say nothing of any GPU.");
}

void add_trials(Document& document, const std::vector<Rows>& trials, const std::string& about,
                const PhysicalDevice& device) {
  constexpr std::size_t long_sweep = 4;
  if (trials.size() >= long_sweep) {
    add_sweep(document, trials, about, device);
  } else {
    for (const Rows& rows : trials) add_trial(document, rows, &rows == trials.data() ? about : "");
  }
  for (const Rows& rows : trials) {
    for (const Row& row : rows) add_tuning(document, row, "");
    const std::vector<VariantPair> pairs = variant_pairs(pointers_to(rows));
    if (pairs.empty()) continue;
    const std::string point = point_label(rows.front());
    document.heading("Verdict" + (point.empty() ? "" : " (" + point + ")"));
    for (const VariantPair& pair : pairs) document.text(verdict_on(pair) + ".");
  }
}

void add_device_details(Document& document, const PhysicalDevice& device) {
  document.heading(device.id + ": " + device.name);
  document.text(fmt::format(
      "{}, {}{}", device.vendor,
      device.architecture.empty() ? "unknown architecture" : device.architecture,
      device.paired_by.empty() || device.is_cpu ? "" : "; APIs paired by " + device.paired_by));
  Table apis{.header = {"API", "version", "driver", ""}};
  for (const DeviceInfo& info : device.apis) {
    apis.lines.push_back({api_title(info.api), info.version, info.driver, ""});
    for (const DeviceInfo& other : device.other_drivers) {
      if (other.api == info.api)
        apis.lines.push_back({"", other.version, other.driver, "with --driver"});
    }
  }
  document.table(apis);
  add_peaks(document, device);
}

void add_peaks(Document& document, const PhysicalDevice& device) {
  Table peaks{.header = {"peak", "value", "", "formula"}, .alignment = "lr"};
  std::map<std::string, std::vector<std::string>> origins;
  for (const auto& [name, figure] : device.peak) {
    if (figure.unit != "units")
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
  add_assumptions(document, device);
}

}  // namespace cc
