#include "compiler/spirv/linear_time.hpp"

#include "compiler/spirv/module.hpp"

namespace cc {

Spirv split_blocks_of_calls(const Spirv& spirv) {
  constexpr std::size_t most_calls = 64;
  const Module module(spirv);
  std::vector<Instruction> code;
  std::map<Id, Id> last_piece;  // By the label of a block that was cut.
  Id next_id = module.id_bound();
  Id block = 0;
  std::size_t calls = 0;
  for (const Instruction& instruction : module.instructions()) {
    if (instruction.op == SpvOpLabel) {
      block = instruction.result;
      calls = 0;
    }
    if (instruction.op == SpvOpFunctionCall && ++calls % most_calls == 0) {
      code.push_back({.op = SpvOpBranch, .operands = {next_id}});
      code.push_back({.op = SpvOpLabel, .result = next_id});
      last_piece[block] = next_id++;
    }
    // A loop's header must stay in one piece.
    if (instruction.op == SpvOpLoopMerge && last_piece.contains(block)) return spirv;
    code.push_back(instruction);
  }
  for (Instruction& instruction : code) {
    for (std::size_t i = 1; instruction.op == SpvOpPhi && i < instruction.operands.size(); i += 2) {
      if (last_piece.contains(instruction[i]))
        instruction.operands[i] = last_piece.at(instruction[i]);
    }
  }
  return module.assemble(code);
}

Spirv spare_busy_variables(const Spirv& spirv) {
  constexpr std::size_t most_accesses = 1500;
  const Module module(spirv);
  std::vector<Instruction> code;
  std::unordered_map<Id, std::size_t> accesses;
  Id next_id = module.id_bound();
  for (const Instruction& instruction : module.instructions()) {
    code.push_back(instruction);
    if (instruction.op != SpvOpLoad && instruction.op != SpvOpStore) continue;
    const Instruction& pointer = module.def(instruction[0]);
    if (pointer.op == SpvOpVariable && pointer[0] == SpvStorageClassFunction &&
        ++accesses[pointer.result] == most_accesses)
      code.push_back({.op = SpvOpCopyObject,
                      .type = pointer.type,
                      .result = next_id++,
                      .operands = {pointer.result}});
  }
  return module.assemble(code);
}

}  // namespace cc
