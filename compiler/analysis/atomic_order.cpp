#include "compiler/analysis/atomic_order.hpp"

#include <algorithm>

#include "compiler/analysis/uniformity.hpp"
#include "compiler/analysis/usage.hpp"

namespace cc {
namespace {

/// Atomics of one family leave the same value in any order. Nothing for those that do not, which
/// include sums of floats.
std::optional<SpvOp> commuting_family(SpvOp op) {
  if (op >= SpvOpAtomicIIncrement && op <= SpvOpAtomicISub) return SpvOpAtomicIAdd;
  const bool commutes = (op >= SpvOpAtomicSMin && op <= SpvOpAtomicXor) ||
                        op == SpvOpAtomicFMinEXT || op == SpvOpAtomicFMaxEXT;
  return commutes ? std::optional(op) : std::nullopt;
}

class OrderAnalysis {
public:
  OrderAnalysis(const DataFlow& flow, const std::set<std::uint32_t>& unsteady)
      : flow_(&flow), unsteady_(&unsteady) {}

  /// What is written may be read back, so this goes round until nothing more is learnt.
  std::map<std::uint32_t, OrderDependence> run() {
    for (std::size_t known = SIZE_MAX; std::exchange(known, levels_.size()) != levels_.size();)
      follow_writes(find_dependents(flow_->module(), sources()));
    std::map<std::uint32_t, OrderDependence> by_slot;
    for (const auto& [target, level] : levels_) {
      if (target.is_resource) by_slot[target.number] = level;
    }
    return by_slot;
  }

private:
  /// A resource by its slot, or any other variable by its ID.
  struct Target {
    bool is_resource = false;
    std::uint32_t number = 0;

    auto operator<=>(const Target&) const = default;
  };

  Target target_of(Id pointer) const {
    const auto slot = flow_->slot_of(pointer);
    return {.is_resource = slot.has_value(),
            .number = slot.value_or(flow_->module().root_of(pointer))};
  }

  std::set<Id> sources() const {
    std::set<Id> found;
    for (const Instruction& instruction : flow_->body()) {
      if (is_atomic(instruction.op) && instruction.result != 0) found.insert(instruction.result);
      if (instruction.op != SpvOpLoad) continue;
      const Target target = target_of(instruction[0]);
      if (levels_.contains(target) || (target.is_resource && unsteady_->contains(target.number)))
        found.insert(instruction.result);
    }
    return found;
  }

  void follow_writes(const Dependents& dependents) {
    Id block = 0;
    for (const Instruction& instruction : flow_->body()) {
      if (instruction.op == SpvOpLabel) block = instruction.result;
      if (!is_write(instruction)) continue;
      const Target target = target_of(instruction[0]);
      const auto any_depends = [&](std::span<const Id> values) {
        return std::ranges::any_of(values, [&](Id id) { return dependents.values.contains(id); });
      };
      const std::size_t address = instruction.op == SpvOpImageWrite ? 2 : 1;
      const bool is_placed = any_depends(instruction.inputs().first(address));
      if (dependents.blocks.contains(block) || any_depends(instruction.inputs().subspan(address)) ||
          (is_atomic(instruction.op) && (is_placed || !commutes(target, instruction.op)))) {
        levels_[target] = OrderDependence::possible;
      } else if (is_placed) {
        levels_.try_emplace(target, OrderDependence::placement);
      }
    }
  }

  /// Whether the atomic commutes with the others on that target so far.
  bool commutes(const Target& target, SpvOp op) {
    const std::optional<SpvOp> family = commuting_family(op);
    return family && families_.try_emplace(target, *family).first->second == *family;
  }

  const DataFlow* flow_;
  const std::set<std::uint32_t>* unsteady_;
  std::map<Target, OrderDependence> levels_;
  std::map<Target, SpvOp> families_;
};

}  // namespace

bool has_atomics(const Shader& shader) {
  return std::ranges::any_of(Module(shader.spirv).instructions(), is_atomic, &Instruction::op);
}

std::map<std::uint32_t, OrderDependence> find_order_dependence(
    const DataFlow& flow, const std::set<std::uint32_t>& unsteady) {
  return OrderAnalysis(flow, unsteady).run();
}

}  // namespace cc
