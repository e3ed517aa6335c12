#include "compiler/analysis/influence.hpp"

#include "compiler/analysis/data_flow.hpp"

namespace cc {

Influence find_influence(const Shader& shader) {
  const DataFlow flow(shader);
  const auto sources = [&](std::span<const Id> values) {
    std::set<std::uint32_t> slots;
    for (const Id value : values) {
      for (const Origin& origin : flow.origins(value)) {
        if (origin.kind == Origin::Kind::contents) slots.insert(origin.slot);
      }
    }
    return slots;
  };
  Influence influence;
  for (const Instruction& instruction : flow.body()) {
    if (instruction.targets().size() > 1) influence.steering.merge(sources(instruction.inputs()));
    const std::span<const Id> address = address_operands(instruction);
    const auto target =
        is_write(instruction) || !address.empty() ? flow.slot_of(instruction[0]) : std::nullopt;
    if (target) influence.steering.merge(sources(address));
    if (!target || !is_write(instruction)) continue;
    for (const std::uint32_t source : sources(instruction.inputs().subspan(1)))
      influence.feeds[source].insert(*target);
  }
  return influence;
}

}  // namespace cc
