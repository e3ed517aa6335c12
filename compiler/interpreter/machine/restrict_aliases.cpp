#include "compiler/interpreter/machine/restrict_aliases.hpp"

#include <fmt/format.h>

namespace cc::interpreter {
namespace {

bool share_memory(const Resource& a, const Resource& b) {
  return a.bound.memory != nullptr && a.bound.memory == b.bound.memory &&
         a.reach.overlaps(b.reach) &&
         (!a.bound.image || a.bound.part.bytes.count != 0 ||
          a.bound.part.layers.overlaps(b.bound.part.layers));
}

const AccessSite* first_access(const Program& program, std::size_t binding) {
  const std::size_t first_element = binding - program.shader->interface.bindings[binding].element;
  const auto found = std::ranges::find_if(program.accesses, [&](const AccessSite& site) {
    return site.space != AddressSpace::shared && site.memory == first_element;
  });
  return found == program.accesses.end() ? nullptr : &*found;
}

}  // namespace

std::vector<Finding> find_restrict_aliases(const Program& program,
                                           std::span<const Resource> resources) {
  const std::vector<Binding>& bindings = program.shader->interface.bindings;
  std::vector<Finding> findings;
  for (const std::size_t own : program.restricted) {
    for (std::size_t other = 0; other < resources.size(); ++other) {
      const Binding& a = bindings[own];
      const Binding& b = bindings[other];
      const bool is_reported = other < own && program.restricted.contains(other);
      // The elements of an array of resources are one variable.
      if (is_reported || a.slot == b.slot || !(a.writes || a.atomics || b.writes || b.atomics) ||
          !share_memory(resources[own], resources[other]))
        continue;
      const AccessSite* first = first_access(program, own);
      const AccessSite* second = first_access(program, other);
      if (first == nullptr || second == nullptr) continue;
      if (second->index < first->index) std::swap(first, second);
      const SourceLocation& place = program.places[second->line];
      findings.push_back(
          {.kind = Kind::alias,
           .key = fmt::format("{} alias {} {}", program.shader->source.name, a.name(), b.name()),
           .place = place,
           .other = program.places[first->line],
           .variable = second->variable,
           .description =
               fmt::format("'{}' is restrict, but '{}' is bound to the same memory, and that "
                           "memory is written. The compiler may reorder or drop their accesses.",
                           a.name(), b.name()),
           .fix = "Bind separate resources, use one variable for both, or remove the restrict."});
    }
  }
  return findings;
}

}  // namespace cc::interpreter
