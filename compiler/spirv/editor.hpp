// A helper for passes that add types, variables or decorations to a SPIR-V module. It puts each
// addition in the section that the specification requires.
#pragma once

#include <algorithm>

#include "compiler/spirv/module.hpp"

namespace cc {

/// A module's instructions, with additions kept in the sections that SPIR-V demands.
class Editor {
public:
  explicit Editor(const Module& module)
      : module_(module), code_(module.instructions()), next_id_(module.id_bound()) {}

  std::vector<Instruction>& code() { return code_; }
  Id new_id() { return next_id_++; }

  /// The module must have a name and a decoration already, so that both sections can be found.
  void annotate(Instruction instruction) { annotations_.push_back(std::move(instruction)); }

  Id declare(SpvOp op, Id type, std::vector<std::uint32_t> operands) {
    declarations_.push_back(
        {.op = op, .type = type, .result = new_id(), .operands = std::move(operands)});
    return declarations_.back().result;
  }

  /// Declares a variable anew, after the types added so far; OpNop takes its old place.
  void redeclare(Instruction& variable) {
    declarations_.push_back(variable);
    variable.op = SpvOpNop;
  }

  Spirv finish() {
    for (const Instruction& annotation : annotations_) {
      const bool is_name = annotation.op == SpvOpName || annotation.op == SpvOpMemberName;
      const auto in_section = [&](const Instruction& other) {
        return is_name ? other.op == SpvOpName
                       : other.op == SpvOpDecorate || other.op == SpvOpMemberDecorate;
      };
      code_.insert(std::ranges::find_if(code_, in_section), annotation);
    }
    code_.insert(std::ranges::find(code_, SpvOpFunction, &Instruction::op), declarations_.begin(),
                 declarations_.end());
    std::erase_if(code_, [](const Instruction& instruction) { return instruction.op == SpvOpNop; });
    return module_.assemble(code_);
  }

private:
  const Module& module_;
  std::vector<Instruction> code_;
  std::vector<Instruction> annotations_;
  std::vector<Instruction> declarations_;
  Id next_id_;
};

}  // namespace cc
