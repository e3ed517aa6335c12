// `a ? b : c` and `a && b` are branches in SPIR-V, and so is an `if` that only sets variables. What
// they choose may yet be discarded, so poison in the condition is no finding until then.

#include "compiler/interpreter/ops/families.hpp"

namespace cc::interpreter {
namespace {

/// The variables that a selection sets, if it does nothing else.
std::optional<std::set<Slot>> chosen_slots(const Program& program, std::uint32_t header,
                                           std::uint32_t merge) {
  std::set<Slot> slots;
  for (std::uint32_t index = header; index < merge; ++index) {
    const Block& block = program.blocks[index];
    if (block.targets.empty() || block.loop_merge ||
        std::ranges::any_of(block.targets, [&](std::uint32_t target) {
          return target <= header || target > merge;
        }))
      return std::nullopt;
    if (index == header) continue;
    for (const Operation& operation : block.operations) {
      if (operation.is_seen_by_others || operation.stores_by_index) return std::nullopt;
      for (const Slot slot : operation.out) {
        if ((slot & Builder::temporary_bit) == 0) slots.insert(slot);
      }
    }
  }
  return slots;
}

}  // namespace

void defer_choices(Program& program) {
  for (std::uint32_t header = 0; header < program.blocks.size(); ++header) {
    Block& block = program.blocks[header];
    if (!block.merge || !block.selector) continue;
    const auto slots = chosen_slots(program, header, *block.merge);
    if (!slots) continue;
    block.only_chooses = true;
    const auto pass_poison = [line = block.line](Workgroup& group, const Operation& self) {
      if (!group.is_poisoned(self.in)) return;
      for (const Lane lane : group.lanes().list) {
        const Poison taint = group.used_poison(self.in, lane, line);
        if (taint == 0) continue;
        // What one way left unset may be so only because of the doubt.
        for (const Slot slot : self.out)
          group.set_poison(slot, lane, group.tracker.join(taint, group.poison(slot, lane)));
      }
    };
    std::vector<Operation>& after = program.blocks[*block.merge].operations;
    after.insert(after.begin(), {.run = pass_poison,
                                 .in = {*block.selector},
                                 .out = {slots->begin(), slots->end()},
                                 .weight = 0});
  }
}

}  // namespace cc::interpreter
