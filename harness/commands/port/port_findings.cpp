#include "harness/commands/port/port_findings.hpp"

#include "backends/opengl/api.hpp"
#include "backends/vulkan/plan.hpp"
#include "support/text.hpp"

namespace cc {
namespace {

const Row* timed_row(const Rows& rows, const Api& api) {
  const auto found =
      std::ranges::find_if(rows, [&](const Row& row) { return row.ok() && row.api == api.name; });
  return found == rows.end() ? nullptr : &*found;
}

std::optional<Change> change_by_porting(const Rows& rows) {
  const Row* from = timed_row(rows, opengl_api());
  const Row* to = timed_row(rows, vulkan_api());
  if (from == nullptr || to == nullptr) return std::nullopt;
  return change_of(*from, *to);
}

std::optional<Remedy> find_remedy(const PortStudy& study, const Row& slow, const Row& fast) {
  for (const Choice& choice : study.choices) {
    const Row& first = choice.rows.front();
    if (first.api != slow.api || !first.ok() || first.axes != slow.axes) continue;
    for (const Row& row : choice.rows) {
      if (row.ok() && change_of(first, row).kind == Change::Kind::faster &&
          first.time() - row.time() >= 0.75 * (slow.time() - fast.time()))
        return Remedy{.axis = choice.axis, .row = &row, .rival = &fast};
    }
  }
  return std::nullopt;
}

void add_passes(const PortStudy& study, PortFindings& findings) {
  for (const Kernel& kernel : study.job.kernels) {
    if (std::ranges::count(findings.passes, kernel.pass, &PassTimes::pass) != 0) continue;
    const std::string& label = kernel.pass->label;
    const auto has_it = [&](const Row* row) {
      return row != nullptr && row->ok() && row->parts.passes.contains(label);
    };
    PassTimes times{.pass = kernel.pass};
    for (const Row& row : study.main) {
      if (has_it(&row)) times.by_api[row.api] = median(row.parts.passes.at(label));
    }
    if (has_it(findings.from) && has_it(findings.to) && findings.overall &&
        findings.overall->was_compared())
      times.change =
          change_of(findings.from->parts.passes.at(label), findings.to->parts.passes.at(label));
    if (!times.by_api.empty()) findings.passes.push_back(times);
  }
}

void add_sizes(const PortStudy& study, PortFindings& findings) {
  for (const Rows& rows : study.sweep) {
    const std::optional<Change> change = findings.over_sizes.emplace_back(change_by_porting(rows));
    if (!change) continue;
    const Change::Kind kind = change->is_decided() ? change->kind : Change::Kind::too_noisy;
    if (findings.leads.empty() || findings.leads.back().kind != kind)
      findings.leads.push_back({.size = rows.front().params.at(study.swept), .kind = kind});
  }
}

BarrierCost barrier_cost(const Row& row) {
  BarrierCost cost{.without = median(row.parts.without_barriers)};
  if (const Estimate added = estimate_median(row.parts.barriers); added.low > 0)
    cost.added = added.value;
  return cost;
}

std::vector<BindingMove> binding_moves(const Job& job, const PortedShaders& ported) {
  std::vector<BindingMove> moves;
  for (const Kernel& kernel : job.kernels) {
    const Interface& interface = kernel.main.shader->interface;

    for (const Binding& binding : interface.bindings) {
      if (!binding.used || binding.is_addressed()) continue;
      BindingMove move{.shader = kernel.pass->shader.front().filename().string(),
                       .kind = binding.kind};
      const bool loose = binding.kind == Binding::Kind::loose_uniforms;
      if (!loose) move.name = binding.name();
      if (!loose && binding.kind != Binding::Kind::push_constants)
        move.declared = binding.declared_binding;
      move.vulkan = ported.place_of(kernel, binding, {});
      add_once(moves, move);
    }
  }
  return moves;
}

}  // namespace

PortFindings port_findings(const PortStudy& study) {
  const PortedShaders ported = ported_shaders(study.job.kernels, {});
  PortFindings findings{.from = timed_row(study.main, opengl_api()),
                        .to = timed_row(study.main, vulkan_api()),
                        .overall = change_by_porting(study.main),
                        .bindings = binding_moves(study.job, ported),
                        .shaders = ported,
                        .host = host_needs(study.job, ported)};
  for (const Row& row : study.main) {
    if (row.status == Status::wrong && !row.disputed) findings.wrong.push_back(row.api);
    findings.disputed = findings.disputed || row.disputed;
    if (row.capture_fault) findings.capture_fault = row.reason;
    if (findings.first_difference.empty()) findings.first_difference = row.first_difference;
    if (!row.shader_fault.empty()) findings.shader_fault = row.shader_fault;
    for (const std::string& name : row.unchecked) add_once(findings.unchecked, name);
    if (!row.ok()) continue;
    if (row.checked_against != CheckedAgainst::nothing) findings.agreeing.push_back(row.api);
    if (!row.parts.without_barriers.empty()) findings.barrier_costs[row.api] = barrier_cost(row);
  }
  if (findings.overall && findings.overall->is_difference()) {
    findings.remedy = findings.overall->kind == Change::Kind::faster
                          ? find_remedy(study, *findings.from, *findings.to)
                          : find_remedy(study, *findings.to, *findings.from);
  }
  add_passes(study, findings);
  add_sizes(study, findings);
  for (const Choice& choice : study.choices) {
    for (const Row& row : std::span(choice.rows).subspan(1)) {
      if (row.ok() && choice.rows.front().ok())
        findings.choices[&row] = change_of(choice.rows.front(), row);
    }
  }
  return findings;
}

}  // namespace cc
