#include "compiler/interpreter/ops/race_detector.hpp"

#include <fmt/format.h>

namespace cc::check {
namespace {

Cell cell_at(Resource& resource, std::size_t cell) {
  return {.history = &resource.bound.memory->history(cell), .name = resource.number << 48U | cell};
}

Cell shared_cell(Group& group, std::size_t scalar) {
  return {.history = &group.shared[scalar].history, .name = scalar, .is_shared = true};
}

/// What a watched access costs, in additions.
constexpr std::size_t watching_cost = 16;

}  // namespace

Watch::Watch(Builder& out, const std::string& variable, Manner manner, const char* verb,
             const std::function<std::string(const Where&)>& name_part)
    : stored_{.way = Use::Way::stored, .line = out.line(), .variable = variable},
      manner_(manner),
      site_(out.add_site({.kind = Kind::race,
                          .variable = variable,
                          .describe = [name_part, verb](const Event& event) {
                            return fmt::format("{} is {}", name_part(event.values), verb);
                          }})) {}

Mark Watch::read(Group& group, Resource& resource, const Range& bytes, Lane lane,
                 const Where& where) const {
  Mark mark = 0;
  if (resource.is_watched) {
    for (std::size_t cell = bytes.first >> resource.cell_shift;
         cell <= (bytes.end() - 1) >> resource.cell_shift; ++cell) {
      group.cost += watching_cost;
      if (const auto rival =
              group.ordering.read(cell_at(resource, cell), lane, stored_.line, manner_))
        mark = group.faults.raise({.site = site_, .lane = lane, .values = where, .rival = rival});
    }
    if (manner_ == Manner::by_volatile) group.ordering.acquire(lane);
  }
  if (mark != 0 || !resource.bound.memory->is_unknown(bytes.first)) return mark;
  group.has_read_unknown = true;
  return unknown_mark;
}

void Watch::write(Group& group, Resource& resource, const Range& bytes, Lane lane,
                  const Where& where, bool changes, Mark mark) const {
  if (mark != 0) group.faults.report(mark, lane, stored_);
  // Values that come of a fault may be equal only by chance, or unequal only because of it.
  changes = changes && mark == 0;
  for (std::size_t cell = bytes.first >> resource.cell_shift;
       cell <= (bytes.end() - 1) >> resource.cell_shift; ++cell) {
    group.cost += watching_cost;
    if (const auto rival =
            group.ordering.write(cell_at(resource, cell), lane, stored_.line, manner_, changes)) {
      group.faults.report({.site = site_, .lane = lane, .values = where, .rival = rival});
      mark = reported_mark;
    }
  }
  if (manner_ != Manner::plain) group.ordering.release(lane);
  const bool is_unknown = mark != 0 || group.faults.is_muted;
  if (is_unknown || resource.bound.memory->has_unknown())
    resource.bound.memory->set_unknown(bytes, is_unknown);
  resource.bound.memory->log_store(bytes, !is_unknown);
}

Mark Watch::read_shared(Group& group, std::size_t scalar, Lane lane) const {
  group.cost += watching_cost / 2;
  const auto rival = group.ordering.read(shared_cell(group, scalar), lane, stored_.line, manner_);
  if (manner_ == Manner::by_volatile) group.ordering.acquire(lane);
  const Mark held = group.shared[scalar].mark;
  if (!rival) return held;
  const Mark own = group.faults.raise({.site = site_,
                                       .lane = lane,
                                       .values = {scalar},
                                       .rival = rival,
                                       .stretch = group.ordering.last_barrier()});
  // An earlier race may reach the outputs only through this one.
  const Site* earlier = group.faults.site_of(held);
  return earlier != nullptr && earlier->kind == Kind::race ? group.faults.join(held, own) : own;
}

bool Watch::write_shared(Group& group, std::size_t scalar, Lane lane, bool changes) const {
  group.cost += watching_cost / 2;
  const auto rival =
      group.ordering.write(shared_cell(group, scalar), lane, stored_.line, manner_, changes);
  if (manner_ != Manner::plain) group.ordering.release(lane);
  if (!rival) return false;
  group.faults.report({.site = site_,
                       .lane = lane,
                       .values = {scalar},
                       .rival = rival,
                       .stretch = group.ordering.last_barrier()});
  return true;
}

Mark Watch::settle_address(Group& group, Mark mark, Lane lane) const {
  group.faults.is_muted |= mark == unknown_mark;
  if (mark == unknown_mark) return mark;
  const Site* site = group.faults.site_of(mark);
  const bool is_own = site != nullptr && site->kind == Kind::out_of_bounds &&
                      site->variable.starts_with(stored_.variable);
  group.faults.report(mark, lane,
                      {.way = is_own ? Use::Way::itself : Use::Way::address,
                       .line = stored_.line,
                       .variable = stored_.variable});
  return reported_mark;
}

Watch watch_for(Builder& out, const Pointer& pointer, Manner manner, const char* verb) {
  if (manner == Manner::plain && pointer.is_volatile) manner = Manner::by_volatile;
  if (manner != Manner::plain && pointer.space == Pointer::Space::resource)
    out.program().may_wait = true;
  const Module& module = out.module();
  if (pointer.space == Pointer::Space::group) {
    return {out, pointer.variable, manner, verb,
            [&module, name = pointer.variable, type = module.pointee(pointer.root).result,
             first = pointer.root_offset](const Watch::Where& where) {
              return fmt::format("'{}{}'", name,
                                 Builder::scalar_path(module, type, where[0] - first));
            }};
  }
  const Binding& binding = out.bindings()[pointer.described];
  const std::string variable = pointer.variable.empty() ? binding.name() : pointer.variable;
  return {out, variable, manner, verb,
          [&binding, variable, type = out.scalars(pointer.type).at(0)](const Watch::Where& where) {
            if (binding.is_image()) return fmt::format("A texel of '{}'", variable);
            std::string name = scalar_name(binding.layout, where[0], type);
            if (name.starts_with('@')) name.replace(0, name.find('['), variable);
            return fmt::format("'{}'", name);
          }};
}

}  // namespace cc::check
