#include "compiler/interpreter/ops/race_detector.hpp"

#include <fmt/format.h>

namespace cc::interpreter {
namespace {

Cell cell_at(Resource& resource, std::size_t cell) {
  return {.history = &resource.bound.memory->history(cell), .name = resource.number << 48U | cell};
}

Cell shared_cell(Workgroup& group, std::size_t scalar) {
  return {.history = &group.shared[scalar].history, .name = scalar, .is_shared = true};
}

/// What a watched access costs, in additions.
constexpr std::size_t race_check_cost = 16;

}  // namespace

RaceDetector::RaceDetector(Builder& out, const std::string& variable, AccessKind access_kind,
                           const char* verb,
                           const std::function<std::string(const Where&)>& name_part)
    : stored_{.way = ValueUse::Way::stored, .line = out.line(), .variable = variable},
      access_kind_(access_kind),
      site_(out.add_site({.kind = Kind::race,
                          .variable = variable,
                          .describe = [name_part, verb](const Event& event) {
                            return fmt::format("{} is {}", name_part(event.values), verb);
                          }})) {}

Poison RaceDetector::read(Workgroup& group, Resource& resource, const Range& bytes, Lane lane,
                          const Where& where) const {
  Poison poison = 0;
  if (resource.may_race) {
    for (std::size_t cell = bytes.first >> resource.cell_shift;
         cell <= (bytes.end() - 1) >> resource.cell_shift; ++cell) {
      group.cost += race_check_cost;
      if (const auto conflict =
              group.happens_before.read(cell_at(resource, cell), lane, stored_.line, access_kind_))
        poison = group.tracker.raise(
            {.site = site_, .lane = lane, .values = where, .conflict = conflict});
    }
    if (access_kind_ == AccessKind::by_volatile) group.happens_before.acquire(lane);
  }
  if (poison != 0 || !resource.bound.memory->is_unknown(bytes.first)) return poison;
  group.has_read_unknown = true;
  return unknown_poison;
}

void RaceDetector::write(Workgroup& group, Resource& resource, const Range& bytes, Lane lane,
                         const Where& where, bool changes, Poison poison) const {
  if (poison != 0) group.tracker.report(poison, lane, stored_);
  // Values that come of a fault may be equal only by chance, or unequal only because of it.
  changes = changes && poison == 0;
  for (std::size_t cell = bytes.first >> resource.cell_shift;
       cell <= (bytes.end() - 1) >> resource.cell_shift; ++cell) {
    group.cost += race_check_cost;
    if (const auto conflict = group.happens_before.write(cell_at(resource, cell), lane,
                                                         stored_.line, access_kind_, changes)) {
      group.tracker.report({.site = site_, .lane = lane, .values = where, .conflict = conflict});
      poison = reported_poison;
    }
  }
  if (access_kind_ != AccessKind::plain) group.happens_before.release(lane);
  const bool is_unknown = poison != 0 || group.tracker.is_muted;
  if (is_unknown || resource.bound.memory->has_unknown())
    resource.bound.memory->set_unknown(bytes, is_unknown);
  resource.bound.memory->log_store(bytes, !is_unknown);
}

Poison RaceDetector::read_shared(Workgroup& group, std::size_t scalar, Lane lane) const {
  group.cost += race_check_cost / 2;
  const auto conflict =
      group.happens_before.read(shared_cell(group, scalar), lane, stored_.line, access_kind_);
  if (access_kind_ == AccessKind::by_volatile) group.happens_before.acquire(lane);
  const Poison held = group.shared[scalar].poison;
  if (!conflict) return held;
  const Poison own = group.tracker.raise({.site = site_,
                                          .lane = lane,
                                          .values = {scalar},
                                          .conflict = conflict,
                                          .stretch = group.happens_before.last_barrier()});
  // An earlier race may reach the outputs only through this one.
  const Site* earlier = group.tracker.site_of(held);
  return earlier != nullptr && earlier->kind == Kind::race ? group.tracker.join(held, own) : own;
}

bool RaceDetector::write_shared(Workgroup& group, std::size_t scalar, Lane lane,
                                bool changes) const {
  group.cost += race_check_cost / 2;
  const auto conflict = group.happens_before.write(shared_cell(group, scalar), lane, stored_.line,
                                                   access_kind_, changes);
  if (access_kind_ != AccessKind::plain) group.happens_before.release(lane);
  if (!conflict) return false;
  group.tracker.report({.site = site_,
                        .lane = lane,
                        .values = {scalar},
                        .conflict = conflict,
                        .stretch = group.happens_before.last_barrier()});
  return true;
}

Poison RaceDetector::settle_address(Workgroup& group, Poison poison, Lane lane) const {
  group.tracker.is_muted |= poison == unknown_poison;
  if (poison == unknown_poison) return poison;
  const Site* site = group.tracker.site_of(poison);
  const bool is_own = site != nullptr && site->kind == Kind::out_of_bounds &&
                      site->variable.starts_with(stored_.variable);
  group.tracker.report(poison, lane,
                       {.way = is_own ? ValueUse::Way::itself : ValueUse::Way::address,
                        .line = stored_.line,
                        .variable = stored_.variable});
  return reported_poison;
}

RaceDetector race_detector_for(Builder& out, const Pointer& pointer, AccessKind access_kind,
                               const char* verb) {
  if (access_kind == AccessKind::plain && pointer.is_volatile)
    access_kind = AccessKind::by_volatile;
  if (access_kind != AccessKind::plain && pointer.space == Pointer::Space::resource)
    out.program().may_wait = true;
  const Module& module = out.module();
  if (pointer.space == Pointer::Space::group) {
    return {out, pointer.variable, access_kind, verb,
            [&module, name = pointer.variable, type = module.pointee(pointer.root).result,
             first = pointer.root_offset](const RaceDetector::Where& where) {
              return fmt::format("'{}{}'", name,
                                 Builder::scalar_path(module, type, where[0] - first));
            }};
  }
  const Binding& binding = out.bindings()[pointer.described];
  const std::string variable = pointer.variable.empty() ? binding.name() : pointer.variable;
  return {out, variable, access_kind, verb,
          [&binding, variable,
           type = out.scalars(pointer.type).at(0)](const RaceDetector::Where& where) {
            if (binding.is_image()) return fmt::format("A texel of '{}'", variable);
            std::string name = scalar_name(binding.layout, where[0], type);
            if (name.starts_with('@')) name.replace(0, name.find('['), variable);
            return fmt::format("'{}'", name);
          }};
}

}  // namespace cc::interpreter
