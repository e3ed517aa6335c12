#include "compiler/spirv/loop_counters.hpp"

#include <set>
#include <unordered_map>

#include "compiler/spirv/module.hpp"

namespace cc {
namespace {

/// The phis that can have only one value.
class IdlePhis {
public:
  explicit IdlePhis(const Module& module) {
    // A loop's phi comes before those that it takes from.
    for (bool found = true; found;) {
      found = false;
      for (const Instruction& instruction : module.instructions())
        found = (instruction.op == SpvOpPhi && learn(instruction)) || found;
    }
  }

  Id value_of(Id id) const {
    while (values_.contains(id)) id = values_.at(id);
    return id;
  }

private:
  bool learn(const Instruction& phi) {
    if (values_.contains(phi.result)) return false;
    std::set<Id> values;
    for (std::size_t i = 0; i < phi.operands.size(); i += 2) values.insert(value_of(phi[i]));
    values.erase(phi.result);
    if (values.size() == 1) values_[phi.result] = *values.begin();
    return values.size() == 1;
  }

  std::unordered_map<Id, Id> values_;
};

}  // namespace

Spirv with_plain_counters(const Spirv& spirv) {
  const Module module(spirv);
  const IdlePhis idle(module);
  std::vector<Instruction> instructions = module.instructions();
  for (Instruction& instruction : instructions) {
    if (instruction.op != SpvOpIAdd && instruction.op != SpvOpISub) continue;
    for (Id& operand : instruction.operands) operand = idle.value_of(operand);
  }
  return module.assemble(instructions);
}

}  // namespace cc
