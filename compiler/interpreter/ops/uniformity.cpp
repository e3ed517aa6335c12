// An index that chooses a descriptor, or an element of a push constant array, must be dynamically
// uniform: the same in all invocations that compute it together. Some GPUs use the first
// invocation's index for all of them.

#include <fmt/format.h>

#include <ranges>

#include "compiler/interpreter/ops/families.hpp"

namespace cc::interpreter {
namespace {

/// The invocations that must agree. A shader that knows of subgroups may choose for each of them.
std::size_t uniform_width(const Program& program) {
  const bool knows_subgroups =
      !program.subgroup_operations.empty() || !program.subgroup_variables.empty();
  return knows_subgroups ? program.subgroup_size : program.lanes();
}

/// Copies the index, and poisons it wherever it differs from the first one.
void poison_divergent(std::uint32_t site, SourceLineId line, Workgroup& group,
                      const Operation& self) {
  const std::size_t width = uniform_width(group.program());
  const Word* indices = group.row(self.in[0]);
  std::optional<Lane> first;
  for (const Lane lane : group.lanes().list) {
    group.row(self.out[0])[lane] = indices[lane];
    Poison poison = group.used_poison(self.in, lane, line);
    if (poison == 0) {
      if (!first || *first / width != lane / width) first = lane;
      if (indices[lane] != indices[*first])
        poison = group.tracker.raise(
            {.site = site, .lane = lane, .values = {indices[lane], indices[*first]}});
    }
    group.set_poison(self.out[0], lane, poison);
  }
}

}  // namespace

std::set<Id> find_non_uniform(const Module& module) {
  // nonuniformEXT may stand around the index, or around the sampler that is built from the element.
  std::set<Id> marked;
  for (const Instruction& instruction : std::views::reverse(module.instructions())) {
    if (instruction.result == 0) continue;
    if (module.decoration(instruction.result, SpvDecorationNonUniform))
      marked.insert(instruction.result);
    const bool passes_on = instruction.op == SpvOpCopyObject ||
                           instruction.op == SpvOpSampledImage || instruction.op == SpvOpLoad ||
                           instruction.is_access_chain();
    if (passes_on && marked.contains(instruction.result))
      std::ranges::copy(instruction.inputs(), std::inserter(marked, marked.end()));
  }
  return marked;
}

Number checked_for_uniformity(Builder& out, const Instruction& chain, const Pointer& array,
                              Number index) {
  const bool is_push_array =
      array.space == Pointer::Space::resource &&
      out.bindings()[array.described].kind == Binding::Kind::push_constants &&
      out.module().def(array.type).op == SpvOpTypeArray;
  // The first index of a chain is the one that chooses among descriptors.
  const bool is_excused =
      out.non_uniform.contains(chain.result) || out.non_uniform.contains(chain[1]);
  const bool must_be_uniform = is_push_array || (array.is_binding_array && !is_excused);
  if (!must_be_uniform || !out.finds_faults || out.constant_in(index.slot)) return index;
  const auto describe = [name = array.name, type = index.type](const Event& event) {
    return fmt::format(
        "The index of '{}' must be dynamically uniform, but it is {} here and {} in another "
        "invocation",
        name, format_scalar(event.values[0], type), format_scalar(event.values[1], type));
  };
  const std::uint32_t site = out.add_site(
      {.kind = Kind::non_uniform,
       .variable = array.name,
       .describe = describe,
       .fix = is_push_array ? "Move the array to a uniform buffer or a storage buffer."
                            : "Write nonuniformEXT(index), from GL_EXT_nonuniform_qualifier, or "
                              "choose the resource in a branch."});
  const Number checked = out.temporary(index.type);
  out.emit({.run = std::bind_front(poison_divergent, site, out.line()),
            .in = {index.slot},
            .out = {checked.slot},
            .weight = 4});
  return checked;
}

}  // namespace cc::interpreter
