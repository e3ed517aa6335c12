// A porting study in words and tables.

#include <fmt/format.h>

#include "harness/barriers/barrier_wording.hpp"
#include "harness/commands/port/port_checklist.hpp"
#include "harness/commands/port/port_report.hpp"
#include "harness/explain/gap_report.hpp"
#include "harness/report/model/row_format.hpp"
#include "harness/report/text/console.hpp"
#include "support/os/platform.hpp"
#include "support/text.hpp"

namespace cc {
namespace {

Table by_api(const Rows& rows, const std::string& title) {
  Table table{.header = {title}, .alignment = "l" + std::string(rows.size(), 'r')};
  for (const Row& row : rows) table.header.push_back(api_title(row.api));
  return table;
}

void add_line(Table& table, const Rows& rows, const std::string& title,
              const std::function<std::string(const Row&)>& cell) {
  TableRow line = {title};
  for (const Row& row : rows) line.push_back(row.ok() ? cell(row) : "");
  if (std::ranges::count(line, "") < std::ssize(rows)) table.lines.push_back(line);
}

std::string cell_of(const std::optional<Change>& change) {
  return change ? format_change(*change) : "";
}

void add_speed(Document& document, const PortStudy& study, const PortFindings& findings) {
  document.heading("Speed, at equal tuning");
  Table table = by_api(study.main, "");
  table.header.emplace_back("Vulkan against OpenGL");
  for (const PassTimes& times : findings.passes) {
    add_line(table, study.main,
             times.pass->label + " " + times.pass->shader.front().filename().string(),
             [&](const Row& row) {
               return times.by_api.contains(row.api) ? format_time(times.by_api.at(row.api)) : "";
             });
    table.lines.back().push_back(cell_of(times.change));
  }
  add_line(table, study.main, "one iteration",
           [](const Row& row) { return format_time(row.time()); });
  if (findings.overall) table.lines.back().push_back(cell_of(findings.overall));
  add_line(table, study.main, "GFLOPS", [](const Row& row) { return format_rate(row.gflops); });
  add_line(table, study.main, "GB/s", [](const Row& row) { return format_rate(row.gbps); });
  add_line(table, study.main, "bound", [](const Row& row) { return bound_name(row); });
  add_line(table, study.main, "of that peak", share_of_peak);
  add_line(table, study.main, "work",
           [](const Row& row) { return row.count_error ? count_note(row) : name_of(row.cost); });
  document.table(table);
  add_reasons(document, study.main);
}

void add_phases(Document& document, const Rows& rows,
                const std::map<std::string, BarrierCost>& costs) {
  document.heading("Where the time goes");
  Table table = by_api(rows, "");
  for (const auto& phase : {std::pair{&Phases::front_end, "once: our front end"},
                            {&Phases::optimise, "once: spirv-opt"},
                            {&Phases::driver, "once: the driver's compiler"},
                            {&Phases::upload, "once: upload"},
                            {&Phases::first_iteration, "once: the first iteration"},
                            {&Phases::read_back, "once: read-back"}}) {
    add_line(table, rows, phase.second, [&](const Row& row) {
      const double time = (row.phases.*phase.first).value_or(0);
      return time > 0 ? format_time(time) : "";
    });
  }
  add_line(table, rows, "each: recording and submitting",
           [](const Row& row) { return row.issue_time ? format_time(*row.issue_time) : ""; });
  add_line(table, rows, "each: kernels", [&](const Row& row) {
    return costs.contains(row.api) ? format_time(costs.at(row.api).without) : "";
  });
  add_line(table, rows, "each: barriers", [&](const Row& row) -> std::string {
    if (!costs.contains(row.api)) return "";
    const std::optional<double> added = costs.at(row.api).added;
    return added ? format_time(*added) : "in the noise";
  });
  add_line(table, rows, "each: all, by the device", [](const Row& row) {
    return row.timer == Clock::device ? format_time(row.time()) : "";
  });
  add_line(table, rows, "each: all, by the host",
           [](const Row& row) { return format_time(row.wall_time.value_or(0)); });
  document.table(table);
  document.item(fmt::format(
      "{} A driver that compiles on first use does so in the first iteration.",
      for_this_system({.posix = "Compiles are cold on every API: each ran in a new process, with "
                                "the drivers' disk caches off and empty.",
                       .windows = "Each compile ran in a new process, but not every driver for "
                                  "Windows lets its disk cache be turned off. So a shader that has "
                                  "run before may seem to compile faster than it does."})));
}

void add_sweep(Document& document, const PortStudy& study, const PortFindings& findings) {
  if (study.sweep.empty()) return;
  document.heading("Over sizes");
  Table table = by_api(study.sweep.front(), study.swept);
  table.header.emplace_back("Vulkan against OpenGL");
  for (const Rows& rows : study.sweep) {
    TableRow& line =
        table.lines.emplace_back(1, format_number(rows.front().params.at(study.swept)));
    for (const Row& row : rows)
      line.push_back(row.ok() ? format_time(row.time()) : status_word(row));
    line.push_back(cell_of(findings.over_sizes.at(table.lines.size() - 1)));
  }
  document.table(table);
}

void add_choices(Document& document, const PortStudy& study, const PortFindings& findings) {
  if (study.choices.empty()) return;
  document.heading("What each choice is worth");
  Table table{.header = {"API", "choice", "bytes", "compile", "iteration", "against the first"},
              .alignment = "llrrr"};
  Rows all;
  for (const Choice& choice : study.choices) {
    for (const Row& row : choice.rows) {
      all.push_back(row);
      const bool first = &row == choice.rows.data();
      const bool compiles = row.ok() && choice.axis->scope == Axis::Scope::code;
      table.lines.push_back(
          {first ? api_title(row.api) : "",
           choice.axis->name + "=" + row.requested.axes.at(choice.axis->name),
           compiles ? format_rate(row.spirv_bytes) : "",
           compiles ? format_time(row.compile_time.value_or(0)) : "",
           row.ok() ? format_time(row.time()) : status_word(row),
           findings.choices.contains(&row) ? format_change(findings.choices.at(&row)) : ""});
    }
  }
  document.table(table);
  add_reasons(document, all);
}

void add_barriers(Document& document, const Row* from, const Row* to) {
  if (from == nullptr && to == nullptr) return;
  document.heading("Barriers");
  std::map<std::string, std::vector<std::string>> edges;
  for (const auto& [edge, text] : (from != nullptr ? from : to)->barriers) {
    std::vector<std::string> terms;
    for (const Row* row : {from, to}) {
      if (row != nullptr && row->barriers.contains(edge))
        terms.push_back(api_title(row->api) + ": " + row->barriers.at(edge));
    }
    edges[fmt::format("{}", fmt::join(terms, "; "))].push_back(edge);
  }
  for (const auto& [terms, between] : edges)
    document.item(fmt::format("{}. {}", fmt::join(between, ", "), terms));
}

void add_own_barriers(Document& document, const std::vector<BarrierReview>& reviews) {
  if (!reviews.empty()) document.heading("The program's own barriers");
  std::vector<std::string> texts;
  std::map<std::string, std::vector<std::string>> passes;  // By text.
  for (const BarrierReview& review : reviews) {
    const auto [entry, is_new] = passes.try_emplace(barrier_advice(review));
    if (is_new) texts.push_back(entry->first);
    add_once(entry->second, review.before);
  }
  for (const std::string& text : texts)
    document.item(fmt::format("Before {}, {}", fmt::join(passes[text], ", "), text));
}

void add_bindings(Document& document, const std::vector<BindingMove>& moves) {
  document.heading("Bindings");
  Table table{.header = {"shader", "name", "kind", "declared binding", "on Vulkan"}};
  std::ranges::transform(moves, std::back_inserter(table.lines), binding_line);
  document.table(table);
}

void add_host_needs(Document& document, const HostNeeds& needs) {
  document.heading("Descriptor set layouts and push-constant ranges, for the COMPUTE stage");
  Table layouts{.header = {"shader", "set", "binding", "type", "count", "name"},
                .alignment = "lrrlr"};
  for (const auto& [shader, layout] : needs.layouts) {
    for (const vulkan::LayoutBinding& binding : layout.bindings)
      layouts.lines.push_back({shader, std::to_string(binding.place.set),
                               std::to_string(binding.place.binding), name_of(binding.type),
                               std::to_string(binding.count), binding.name});
    if (layout.push_constant_bytes != 0)
      layouts.lines.push_back(
          {shader, "", "",
           fmt::format("push constants: offset 0, size {}", layout.push_constant_bytes), "", ""});
  }
  document.table(layouts);
  document.text(needs.is_patched
                    ? "These are for the shaders as 'compare emit --to=patch' leaves them."
                    : "There is no patch for these shaders, so these are for what 'compare emit "
                      "--to=vulkan-glsl' makes of them.");
  document.heading(
      "Usage flags, for these passes, their uploads and the recorded work around them");
  Table usages{.header = {"resource", "kind", "usage"}};
  for (const ResourceUsage& usage : needs.usages)
    usages.lines.push_back(
        {usage.name, usage.is_image ? "image" : "buffer",
         fmt::format("{}", fmt::join(vulkan::sorted_names(usage.flags), " | "))});
  document.table(usages);
  if (needs.transitions.empty()) return;
  document.heading("Image layout transitions");
  Table transitions{.header = {"before", "image", "levels", "from", "to"}};
  for (const LayoutTransition& each : needs.transitions)
    transitions.lines.push_back(
        {each.before + (each.is_in_later_iterations ? ", after the first iteration" : ""),
         each.image,
         each.transition.levels.count == 1 ? std::to_string(each.transition.levels.first)
                                           : fmt::format("{} to {}", each.transition.levels.first,
                                                         each.transition.levels.end() - 1),
         name_of(each.transition.from), name_of(each.transition.to)});
  document.table(transitions);
}

void add_statistics(Document& document, const Rows& rows) {
  std::vector<std::string> lines;
  for (const Row& row : rows) {
    std::vector<std::string> parts;
    parts.reserve(row.statistics.size());
    for (const auto& [name, value] : row.statistics)
      parts.push_back(name + " " + format_number(value));
    if (row.ok())
      lines.push_back(fmt::format("{} ({}): {}", api_title(row.api),
                                  name_of(row.route.value_or(Routes{})),
                                  parts.empty() ? "the driver gives no statistics"
                                                : fmt::format("{}", fmt::join(parts, ", "))));
    for (const std::string& warning : row.warnings)
      lines.push_back(api_title(row.api) + ": " + warning);
  }
  document.heading("The compiled code (the largest figure among the passes), and notes");
  for (const std::string& line : lines) document.item(line);
}

Document port_verdict(const PortStudy& study, const PortFindings& findings, bool shows_patch) {
  Document document;
  const std::vector<std::string> conclusions = port_conclusions(study, findings);
  for (const std::string& conclusion : conclusions)
    &conclusion == conclusions.data() ? document.text(conclusion) : document.item(conclusion);
  if (study.job.only_transfers()) return document;
  const PortChecklist checklist = port_checklist(study, findings);
  for (const auto& [place, changes] : {std::pair{"the shaders", &checklist.shaders},
                                       {"the barriers", &checklist.barriers},
                                       {"the host code", &checklist.host}}) {
    document.heading(fmt::format("What must change in {}", place));
    if (changes->empty()) document.text("Nothing.");
    for (const std::string& change : *changes) document.item(change);
  }
  if (shows_patch && !findings.shaders.patch.empty()) {
    document.heading("The patch");
    document.code(findings.shaders.patch);
  }
  return document;
}

Document port_details(const PortStudy& study, const PortFindings& findings) {
  Document document;
  if (!study.job.workload->assumptions.empty()) document.heading("What was assumed");
  for (const std::string& assumption : study.job.workload->assumptions) document.item(assumption);
  add_speed(document, study, findings);
  add_api_gaps(document, study.gaps);
  add_phases(document, study.main, findings.barrier_costs);
  add_sweep(document, study, findings);
  add_choices(document, study, findings);
  if (!study.job.only_transfers()) {
    add_barriers(document, findings.from, findings.to);
    add_own_barriers(document, study.own_barriers.list);
    add_bindings(document, findings.bindings);
    add_host_needs(document, findings.host);
  }
  add_statistics(document, study.main);
  if (!study.hazards.empty()) document.heading("Portability warnings");
  for (const Diagnostic& hazard : study.hazards) document.item(hazard.text());
  return document;
}

}  // namespace

PageLead port_sections(const PortStudy& study, const PortFindings& findings, bool shows_patch) {
  return {.title = fmt::format("Porting {} from OpenGL to Vulkan, on {}", study.job.workload->name,
                               study.device->name),
          .verdict = port_verdict(study, findings, shows_patch),
          .details = port_details(study, findings)};
}

Document port_document(const PortStudy& study, const PortFindings& findings, bool shows_patch) {
  const PageLead sections = port_sections(study, findings, shows_patch);
  Document document;
  document.heading(sections.title);
  document.append(sections.verdict);
  document.append(sections.details);
  return document;
}

}  // namespace cc
