// A label per block, gotos between them, and phis as copies on the edges.

#include "compiler/translate/families.hpp"

namespace cc::translate {

ControlFlow::ControlFlow(const Module& module, const Idioms& idioms) {
  if (idioms.mishandles_conditional_barriers) remedy_ = find_barrier_remedy(module);
  Id block = 0;
  for (const Instruction& instruction : module.instructions()) {
    if (instruction.op == SpvOpLabel) block = instruction.result;
    if (instruction.op == SpvOpPhi) phis_[block].push_back(&instruction);
  }
}

void ControlFlow::jump(Writer& out, Id target) {
  // One phi may read another, so each takes its value from a second variable on arrival.
  for (const Instruction* phi : phis_[target]) {
    for (std::size_t i = 0; i < phi->operands.size(); i += 2) {
      if ((*phi)[i + 1] == block_) out.statement("next{} = {};", phi->result, out.value((*phi)[i]));
    }
  }
  // A loop that can be resumed in its middle has two entries, and PoCL crashes on such a loop. So
  // its back edge goes through the switch too.
  const auto start = barriers_before_.find(target);
  if (start == barriers_before_.end() || start->second == barriers_) {
    out.statement("goto block{};", target);
    return;
  }
  out.statement("resume = {}; goto dispatch;", add_resume_point(fmt::format("block{}", target)));
}

// The kernel becomes a state machine around a single barrier, which every invocation reaches on
// every pass. Each barrier of the shader, and its return, jumps there and says where to resume.
bool ControlFlow::translate_for_one_barrier(Writer& out, const Instruction& instruction) {
  if (instruction.op == SpvOpLabel) {
    barriers_before_[instruction.result] = barriers_;
    if (block_ != 0) return false;
    // This and `apart` are volatile, or LLVM would rebuild the shape that this avoids.
    out.declare(fmt::format("volatile uint resume = {}",
                            add_resume_point(fmt::format("block{}", instruction.result))));
    out.statement("goto next_region;");
    return false;
  }
  if (is_workgroup_barrier(out.module(), instruction)) {
    const std::string label = fmt::format("after_barrier{}", ++barriers_);
    out.statement("resume = {}; goto wait; {}:;", add_resume_point(label), label);
    return true;
  }
  if (instruction.op == SpvOpReturn || instruction.op == SpvOpUnreachable) {
    out.statement("resume = UINT_MAX; goto wait;");
    return true;
  }
  if (instruction.op != SpvOpFunctionEnd) return false;
  out.statement("next_region: {{ volatile uint apart = 0; }}");
  out.statement("dispatch: switch (resume) {{");
  for (std::size_t i = 0; i < resume_points_.size(); ++i)
    out.statement("case {}: goto {};", i, resume_points_[i]);
  out.statement("}}");
  out.statement("wait: barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);");
  out.statement("if (resume != UINT_MAX) goto next_region;");
  return true;
}

std::size_t ControlFlow::add_resume_point(const std::string& label) {
  resume_points_.push_back(label);
  return resume_points_.size() - 1;
}

bool ControlFlow::translate(Writer& out, const Instruction& instruction) {
  if (remedy_.needs_one_barrier && translate_for_one_barrier(out, instruction)) return true;
  // The variable keeps LLVM from merging these barriers into one.
  if (!instruction.targets().empty() && remedy_.blocks_to_close.contains(block_))
    out.statement("barrier(CLK_LOCAL_MEM_FENCE); {{ volatile uint apart = {}; }}", block_);
  switch (instruction.op) {
    case SpvOpLoopMerge:
    case SpvOpSelectionMerge: break;
    case SpvOpLabel:
      block_ = instruction.result;
      out.label(block_);
      break;
    case SpvOpPhi:
      out.declare(fmt::format("{} next{}", out.type(instruction.type), instruction.result));
      out.assign(instruction, fmt::format("next{}", instruction.result));
      break;
    case SpvOpBranch: jump(out, instruction[0]); break;
    case SpvOpBranchConditional:
      // PoCL adds barriers of its own to loops that it sees to be uniform. The extra term is 0.
      out.statement("if ({}{}) {{", out.value(instruction[0]),
                    remedy_.needs_one_barrier ? " | (uint)(get_local_id(0) >> 20)" : "");
      jump(out, instruction[1]);
      out.statement("}}");
      jump(out, instruction[2]);
      break;
    case SpvOpSwitch:
      if (out.scalar_of(instruction[0]).bits != 32)
        out.unsupported("a switch on an integer that is not 32 bits wide");
      out.statement("switch ({}) {{", out.value(instruction[0]));
      for (std::size_t i = 2; i < instruction.operands.size(); i += 2) {
        out.statement("case {}u:", instruction[i]);
        jump(out, instruction[i + 1]);
      }
      out.statement("}}");
      jump(out, instruction[1]);
      break;
    case SpvOpReturn:
    case SpvOpUnreachable: out.statement("return;"); break;
    default: return false;
  }
  return true;
}

}  // namespace cc::translate
