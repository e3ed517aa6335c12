#include "compiler/interpreter/observers/alias_detector.hpp"

#include <fmt/format.h>

namespace cc::interpreter {
namespace {

/// What it costs to look an access up and to record it, in additions.
constexpr std::size_t alias_check_cost = 64;

}  // namespace

void AliasDetector::begin_dispatch(std::size_t number, const Program& program,
                                   std::span<const Resource> resources) {
  dispatch_ = number;
  bindings_.assign(resources.size(), {});
  const std::vector<Binding>& declared = program.shader->interface.bindings;
  for (const Resource& own : resources) {
    for (const Resource& other : resources) {
      // The elements of an array of resources share a slot, and are one variable.
      if (own.is_written && own.bound.memory == other.bound.memory &&
          own.reach.overlaps(other.reach) &&
          declared[own.index].slot != declared[other.index].slot &&
          (program.restricted.contains(own.index) || program.restricted.contains(other.index)))
        bindings_[own.index].aliases.push_back(other.index);
    }
  }
}

Poison AliasDetector::touch(Workgroup& group, const Access& access, bool writes) {
  if (access.resource == nullptr || bindings_[access.resource->index].aliases.empty()) return 0;
  group.cost += alias_check_cost;
  Watched& own = bindings_[access.resource->index];
  for (const std::size_t alias : own.aliases) {
    const auto& touched = bindings_[alias].touched;
    if (const auto earlier = touched.find(access.bytes.first);
        earlier != touched.end() && (writes || earlier->second.has_written))
      report(group.program(), *earlier->second.site, access.site);
  }
  if (Touch& last = own.touched[access.bytes.first]; writes || !last.has_written)
    last = {.site = &access.site, .has_written = writes};
  return 0;
}

void AliasDetector::report(const Program& program, const AccessSite& earlier,
                           const AccessSite& later) {
  const std::string key =
      fmt::format("{} alias {} {}", program.shader->source.name,
                  std::min(earlier.memory, later.memory), std::max(earlier.memory, later.memory));
  if (std::ranges::count(findings_, key, &Finding::key) != 0) return;
  const SourceLocation& place = program.places[later.line];
  const SourceLocation& other = program.places[earlier.line];
  findings_.push_back(
      {.kind = Kind::alias,
       .key = key,
       .place = place,
       .other = other,
       .variable = later.variable,
       .description =
           fmt::format("'{}' reaches the same memory as '{}' does on {}, although one is restrict "
                       "and one writes. The compiler may reorder or drop their accesses.",
                       later.variable, earlier.variable, name_from(place, other)),
       .fix = "Bind separate resources, use one variable for both, or remove the restrict.",
       .dispatch = dispatch_});
}

}  // namespace cc::interpreter
