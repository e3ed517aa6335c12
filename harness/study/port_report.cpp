// A porting study in words and tables.

#include "harness/study/port.hpp"

#include <fmt/format.h>

#include "harness/report/phrases.hpp"
#include "harness/results/json.hpp"
#include "harness/study/emit.hpp"
#include "support/text.hpp"

namespace cc {
namespace {

constexpr const char* from_api = "opengl";
constexpr const char* to_api = "vulkan";

const Row* timed(const Rows& rows, const char* api) {
  const auto found =
      std::ranges::find_if(rows, [&](const Row& row) { return row.ok() && row.api == api; });
  return found == rows.end() ? nullptr : &*found;
}

/// How the second samples compare with the first.
std::string change(const std::vector<double>& before, const std::vector<double>& after) {
  if (std::min(std::ranges::min(before), std::ranges::min(after)) <= 0) return "too brief to time";
  const bool faster = median(after) < median(before);
  const std::string ratio =
      format_ratio(faster ? estimate_ratio(before, after) : estimate_ratio(after, before));
  if (!is_beyond_noise(before, after)) {
    const Estimate speed = estimate_ratio(before, after);
    return fmt::format("level ({:.3f}x to {:.3f}x)", speed.low, speed.high);
  }
  return ratio + (faster ? " faster" : " slower");
}

std::string change(const Row& before, const Row& after) {
  return before.timer == after.timer ? change(before.samples, after.samples)
                                     : "not comparable: the timers differ";
}

/// 1 if the target is surely faster, -1 if it is surely slower, else 0.
int winner(const Row* from, const Row* to) {
  if (from == nullptr || to == nullptr || from->timer != to->timer ||
      !is_beyond_noise(from->samples, to->samples))
    return 0;
  return to->time() < from->time() ? 1 : -1;
}

std::string agreement(const Rows& rows) {
  std::vector<std::string> good;
  std::vector<std::string> bad;
  for (const Row& row : rows) {
    if (row.status == Status::wrong) bad.push_back(api_title(row.api));
    if (row.ok() && row.checked_against != "nothing") good.push_back(api_title(row.api));
  }
  if (!bad.empty())
    return fmt::format("The outputs disagree: see {} below.", fmt::join(bad, " and "));
  return good.size() < 2 ? "The outputs could not be compared between APIs."
                         : fmt::format("The outputs agree on {}.", fmt::join(good, ", "));
}

/// A choice on the slower API that closes most of the gap.
std::optional<std::string> cause_of_gap(const PortStudy& study, const Row& slow, const Row& fast) {
  for (const Choice& choice : study.choices) {
    const Row& usual = choice.rows.front();
    if (usual.api != slow.api || !usual.ok() || usual.axes != slow.axes) continue;
    for (const Row& row : choice.rows) {
      if (!row.ok() || winner(&usual, &row) != 1 ||
          usual.time() - row.time() < 0.75 * (slow.time() - fast.time()))
        continue;
      return fmt::format(
          "The cause is {}, not the API: with --{}={}, {} takes {} against {}'s {}.",
          choice.axis == "gl-buffers" ? "how the buffers are allocated" : "one choice", choice.axis,
          row.axes.at(choice.axis), api_title(slow.api), format_time(row.time()),
          api_title(fast.api), format_time(fast.time()));
    }
  }
  return std::nullopt;
}

std::optional<std::string> crossover(const PortStudy& study) {
  std::vector<std::string> spans;
  int last = 2;
  for (const Rows& rows : study.sweep) {
    const int now = winner(timed(rows, from_api), timed(rows, to_api));
    if (timed(rows, from_api) == nullptr || timed(rows, to_api) == nullptr ||
        std::exchange(last, now) == now)
      continue;
    spans.push_back(fmt::format(
        "from {} = {}, {}", study.swept, format_number(rows.front().params.at(study.swept)),
        now == 0 ? "level" : api_title(now > 0 ? to_api : from_api) + " leads"));
  }
  return spans.empty() ? std::nullopt
                       : std::optional(fmt::format("Over the sizes: {}.", fmt::join(spans, "; ")));
}

Table by_api(const Rows& rows, const std::string& title) {
  Table table{.header = {title}, .alignment = "l" + std::string(rows.size(), 'r')};
  for (const Row& row : rows) table.header.push_back(api_title(row.api));
  return table;
}

void add_line(Table& table, const Rows& rows, const std::string& title,
              const std::function<std::string(const Row&)>& cell) {
  Line line = {title};
  for (const Row& row : rows) line.push_back(row.ok() ? cell(row) : "");
  if (std::ranges::count(line, "") < std::ssize(rows)) table.lines.push_back(line);
}

std::string time_in(const Figures& figures, const std::string& name) {
  return figures.contains(name) && figures.at(name) > 0 ? format_time(figures.at(name)) : "";
}

void add_speed(Document& document, const PortStudy& study) {
  document.heading("Speed, at equal tuning");
  Table table = by_api(study.main, "");
  table.header.emplace_back("Vulkan against OpenGL");
  const Row* from = timed(study.main, from_api);
  const Row* to = timed(study.main, to_api);
  const bool both = from != nullptr && to != nullptr;
  std::set<const Pass*> seen;
  for (const Kernel& kernel : study.job.kernels) {
    const std::string& label = kernel.pass->label;
    if (!seen.insert(kernel.pass).second) continue;
    add_line(table, study.main, label + " " + kernel.pass->shader.front().filename().string(),
             [&](const Row& row) {
               return row.parts.contains(label) ? format_time(median(row.parts.at(label))) : "";
             });
    if (both && from->timer == to->timer && from->parts.contains(label) &&
        to->parts.contains(label))
      table.lines.back().push_back(change(from->parts.at(label), to->parts.at(label)));
  }
  add_line(table, study.main, "one iteration",
           [](const Row& row) { return format_time(row.time()); });
  if (both) table.lines.back().push_back(change(*from, *to));
  document.table(table);
  add_reasons(document, study.main);
}

void add_phases(Document& document, const Rows& rows) {
  document.heading("Where the time goes");
  Table table = by_api(rows, "");
  const std::vector<NamePair> phases = {{"front_end", "once: our front end"},
                                        {"optimise", "once: spirv-opt"},
                                        {"driver", "once: the driver's compiler"},
                                        {"upload", "once: upload"},
                                        {"first_iteration", "once: the first iteration"},
                                        {"read_back", "once: read-back"}};
  for (const NamePair& phase : phases) {
    add_line(table, rows, phase.second,
             [&](const Row& row) { return time_in(row.phases, phase.first); });
  }
  add_line(table, rows, "each: recording and submitting",
           [](const Row& row) { return row.issue_time ? format_time(*row.issue_time) : ""; });
  const auto bare = [](const Row& row) {
    return row.parts.contains("no barriers") ? &row.parts.at("no barriers") : nullptr;
  };
  add_line(table, rows, "each: kernels, with no barriers", [&](const Row& row) {
    return bare(row) == nullptr ? "" : format_time(median(*bare(row)));
  });
  add_line(table, rows, "each: barriers", [&](const Row& row) -> std::string {
    if (bare(row) == nullptr) return "";
    return is_beyond_noise(row.samples, *bare(row)) && row.time() > median(*bare(row))
               ? format_time(row.time() - median(*bare(row)))
               : "in the noise";
  });
  add_line(table, rows, "each: all, by the device",
           [](const Row& row) { return row.timer == "device" ? format_time(row.time()) : ""; });
  add_line(table, rows, "each: all, by the host",
           [](const Row& row) { return format_time(row.wall_time.value_or(0)); });
  document.table(table);
}

void add_sweep(Document& document, const PortStudy& study) {
  if (study.sweep.empty()) return;
  document.heading("Over sizes");
  Table table = by_api(study.sweep.front(), study.swept);
  table.header.emplace_back("Vulkan against OpenGL");
  for (const Rows& rows : study.sweep) {
    Line& line = table.lines.emplace_back(1, format_number(rows.front().params.at(study.swept)));
    for (const Row& row : rows)
      line.push_back(row.ok() ? format_time(row.time()) : name_of(row.status));
    if (timed(rows, from_api) != nullptr && timed(rows, to_api) != nullptr)
      line.push_back(change(*timed(rows, from_api), *timed(rows, to_api)));
  }
  document.table(table);
}

void add_choices(Document& document, const PortStudy& study) {
  if (study.choices.empty()) return;
  document.heading("What each choice is worth");
  Table table{.header = {"API", "choice", "bytes", "compile", "iteration", "against the first"},
              .alignment = "llrrr"};
  Rows all;
  for (const Choice& choice : study.choices) {
    for (const Row& row : choice.rows) {
      all.push_back(row);
      const bool first = &row == choice.rows.data();
      const bool compiles = row.ok() && (choice.axis == "spirv-opt" || choice.axis == "gl-shader");
      table.lines.push_back(
          {first ? api_title(row.api) : "", choice.axis + "=" + row.requested.at(choice.axis),
           compiles && row.statistics.contains("SPIR-V bytes")
               ? format_rate(row.statistics.at("SPIR-V bytes"))
               : "",
           compiles ? format_time(row.compile_time.value_or(0)) : "",
           row.ok() ? format_time(row.time()) : name_of(row.status),
           !first && row.ok() && choice.rows.front().ok() ? change(choice.rows.front(), row) : ""});
    }
  }
  document.table(table);
  add_reasons(document, all);
}

void add_barriers(Document& document, const Rows& rows) {
  const Row* from = timed(rows, from_api);
  const Row* to = timed(rows, to_api);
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

Table binding_map(const Job& job) {
  Table table{.header = {"shader", "name", "kind", "declared binding", "Vulkan, set 0"}};
  for (const Kernel& kernel : job.kernels) {
    const Interface& interface = kernel.main.shader->interface;
    for (const Binding& binding : interface.bindings) {
      const bool unbound = binding.kind == Binding::Kind::loose_uniforms ||
                           binding.kind == Binding::Kind::push_constants;
      if (binding.used)
        add_once(table.lines,
                 {kernel.pass->shader.front().filename().string(),
                  binding.kind == Binding::Kind::loose_uniforms ? "" : binding.name(),
                  kind_name(binding), unbound ? "" : std::to_string(binding.declared_binding),
                  &binding == pushed_block(interface, VkUniforms::automatic)
                      ? "push constants"
                      : fmt::format("binding {}", binding.slot)});
    }
  }
  return table;
}

void add_statistics(Document& document, const Rows& rows) {
  std::vector<std::string> lines;
  for (const Row& row : rows) {
    std::vector<std::string> parts;
    for (const auto& [name, value] : row.statistics) {
      if (name != "SPIR-V bytes") parts.push_back(name + " " + format_number(value));
    }
    if (row.ok())
      lines.push_back(fmt::format("{} ({}): {}", api_title(row.api), row.route,
                                  parts.empty() ? "the driver gives no statistics"
                                                : fmt::format("{}", fmt::join(parts, ", "))));
    for (const std::string& warning : row.warnings)
      lines.push_back(api_title(row.api) + ": " + warning);
  }
  document.heading("The compiled code (the largest figure among the passes), and notes");
  for (const std::string& line : lines) document.item(line);
}

}  // namespace

std::vector<std::string> port_conclusions(const PortStudy& study) {
  std::vector<std::string> conclusions;
  if (study.interrupted)
    conclusions.emplace_back("The study was interrupted, so rows and causes may be missing.");
  if (!study.main.empty()) conclusions.push_back(agreement(study.main));
  const Row* from = timed(study.main, from_api);
  const Row* to = timed(study.main, to_api);
  if (from != nullptr && to != nullptr)
    conclusions.push_back(fmt::format("Vulkan against OpenGL: {}.", change(*from, *to)));
  if (const int side = winner(from, to); side != 0) {
    if (const auto cause =
            side > 0 ? cause_of_gap(study, *from, *to) : cause_of_gap(study, *to, *from))
      conclusions.push_back(*cause);
  }
  if (const auto sizes = crossover(study)) conclusions.push_back(*sizes);
  conclusions.push_back(fmt::format("Portability warnings: {}.", study.hazards.size()));
  if (study.device->is_cpu)
    conclusions.emplace_back(
        "These are CPU figures, from software drivers. They say nothing of any GPU.");
  return conclusions;
}

Document port_document(const PortStudy& study) {
  Document document;
  document.heading(fmt::format("Porting {} from OpenGL to Vulkan, on {}", study.job.workload->name,
                               study.device->name));
  for (const std::string& conclusion : port_conclusions(study)) document.item(conclusion);
  for (const std::string& assumption : study.job.workload->assumptions)
    document.item("Assumed: " + assumption);
  add_speed(document, study);
  add_phases(document, study.main);
  add_sweep(document, study);
  add_choices(document, study);
  if (study.job.transfers.empty()) {
    add_barriers(document, study.main);
    document.heading("Bindings");
    document.table(binding_map(study.job));
  }
  add_statistics(document, study.main);
  if (!study.hazards.empty()) document.heading("Portability warnings");
  for (const Hazard& hazard : study.hazards) document.item(hazard.where + ": " + hazard.text);
  return document;
}

std::string port_json(const PortStudy& study) {
  Json json = {{"workload", study.job.workload->name},
               {"device", *study.device},
               {"conclusions", port_conclusions(study)},
               {"cases", study.main},
               {"sweep", study.sweep},
               {"choices", Json::array()},
               {"bindings", Json::array()},
               {"hazards", Json::array()}};
  const Row* from = timed(study.main, from_api);
  const Row* to = timed(study.main, to_api);
  if (from != nullptr && to != nullptr && from->timer == to->timer) {
    const Estimate ratio = estimate_ratio(from->samples, to->samples);
    json["vulkan_speedup"] = {{"value", ratio.value},
                              {"low", ratio.low},
                              {"high", ratio.high},
                              {"beyond_noise", winner(from, to) != 0}};
  }
  for (const Choice& choice : study.choices)
    json["choices"].push_back({{"axis", choice.axis}, {"cases", choice.rows}});
  for (const Line& line : binding_map(study.job).lines)
    json["bindings"].push_back({{"shader", line[0]},
                                {"name", line[1]},
                                {"kind", line[2]},
                                {"declared", line[3]},
                                {"vulkan", line[4]}});
  for (const Hazard& hazard : study.hazards)
    json["hazards"].push_back(
        {{"rule", hazard.rule}, {"where", hazard.where}, {"text", hazard.text}});
  return dump(json, 1) + "\n";
}

}  // namespace cc
