// Control flow and calls: every function is inlined into one list of blocks.

#include "compiler/interpreter/lower/lower.hpp"

#include <ranges>

#include "compiler/analysis/usage.hpp"
#include "compiler/interpreter/lower/counting.hpp"
#include "compiler/interpreter/ops/families.hpp"
#include "support/error.hpp"

namespace cc::interpreter {
namespace {

using Code = std::span<const Instruction>;

/// A variable, and the member of it if it is a block.
using Field = std::pair<Id, Word>;

Field field_of(const Module& module, Id pointer) {
  const Instruction& made = module.def(pointer);
  if (made.op == SpvOpImageTexelPointer || made.op == SpvOpLoad) return field_of(module, made[0]);
  const bool names_member = made.is_access_chain() && made.operands.size() > 1 &&
                            module.pointee(made[0]).op == SpvOpTypeStruct;
  return {module.root_of(pointer), names_member ? module.constant(made[1]).value_or(0) : 0};
}

/// A read is a peek if, before any barrier, an atomic operation on the same thing could make up
/// for a stale value: the start of a compare-and-swap loop, or a test that spares an atomicMax.
std::set<Id> find_peeks(const Module& module) {
  std::set<Id> peeks;
  std::set<Field> confirmed;
  for (const Instruction& instruction : std::views::reverse(module.instructions())) {
    const SpvOp op = instruction.op;
    const bool sums = (op >= SpvOpAtomicIIncrement && op <= SpvOpAtomicISub) ||
                      op == SpvOpAtomicFAddEXT || op == SpvOpAtomicXor;
    if (op == SpvOpControlBarrier || op == SpvOpFunctionEnd) confirmed.clear();
    if (is_atomic(op) && !sums && op >= SpvOpAtomicExchange)
      confirmed.insert(field_of(module, instruction[0]));
    if ((op == SpvOpLoad || op == SpvOpImageRead) && !confirmed.empty() &&
        confirmed.contains(field_of(module, instruction[0])))
      peeks.insert(instruction.result);
  }
  return peeks;
}

const Instruction* merge_of(Code block) {
  const auto found = std::ranges::find_if(block, [](const Instruction& instruction) {
    return instruction.op == SpvOpSelectionMerge || instruction.op == SpvOpLoopMerge;
  });
  return found == block.end() ? nullptr : &*found;
}

struct Function {
  Code code;
  std::map<Id, Code> blocks;  ///< By label, from the label to the last instruction.
  std::vector<Id> order;      ///< As Program::blocks has them.
  bool returns_once = false;  ///< At the end of its last block.
};

bool is_return(const Instruction& instruction) {
  return instruction.op == SpvOpReturn || instruction.op == SpvOpReturnValue;
}

/// The operands of a switch after its selector and default: each literal with its label.
std::vector<std::pair<Word, Id>> switch_cases(const Module& module, const Instruction& choice) {
  const Scalar type = module.scalar(module.def(choice[0]).type);
  const std::size_t words = type.bits == 64 ? 2 : 1;
  std::vector<std::pair<Word, Id>> cases;
  for (std::size_t i = 2; i < choice.operands.size(); i += words + 1)
    cases.emplace_back(
        detail::result<true>(choice[i] | (words == 2 ? Word{choice[i + 1]} << 32U : 0), type),
        choice[i + words]);
  return cases;
}

/// For each case, and then for the rest.
std::vector<Id> ways_out(const Module& module, const Instruction& last) {
  if (last.op != SpvOpSwitch) return last.targets();
  std::vector<Id> ways;
  for (const auto& [literal, label] : switch_cases(module, last)) ways.push_back(label);
  ways.push_back(last[1]);
  return ways;
}

/// A reversed post-order, in which a construct's merge and then its continue block are its first
/// successors and so come last.
std::vector<Id> structured_order(const Module& module, const Function& function, Id entry) {
  std::vector<Id> order;
  std::set<Id> seen;
  std::vector<std::pair<Id, bool>> stack = {{entry, false}};
  while (!stack.empty()) {
    const auto [label, is_done] = stack.back();
    stack.pop_back();
    if (is_done) order.push_back(label);
    if (is_done || !seen.insert(label).second) continue;
    stack.emplace_back(label, true);
    const Code block = function.blocks.at(label);
    for (const Id way : ways_out(module, block.back())) stack.emplace_back(way, false);
    if (const Instruction* merge = merge_of(block)) {
      if (merge->op == SpvOpLoopMerge) stack.emplace_back((*merge)[1], false);
      stack.emplace_back((*merge)[0], false);
    }
  }
  std::ranges::reverse(order);
  return order;
}

Function read_function(const Module& module, Id id) {
  const Instruction* first = &module.def(id);
  const Instruction* end = first;
  Function function;
  const Instruction* label = nullptr;
  for (; end->op != SpvOpFunctionEnd; ++end) {
    if (end->op == SpvOpLabel) label = end;
    if (label != nullptr && end->op != SpvOpLine && end->op != SpvOpNoLine)
      function.blocks[label->result] = {label, end + 1};
  }
  function.code = {first, end};
  function.order = structured_order(
      module, function, std::ranges::find(function.code, SpvOpLabel, &Instruction::op)->result);
  function.returns_once = std::ranges::count_if(function.code, is_return) == 1 &&
                          is_return(function.blocks.at(function.order.back()).back());
  return function;
}

class Lowering {
public:
  Lowering(Program& program, bool robust, Purpose purpose)
      : out_(program, robust), module_(*program.module) {
    out_.finds_faults = purpose == Purpose::run;
  }

  void run() {
    out_.peeks = find_peeks(module_);
    out_.non_uniform = find_non_uniform(module_);
    out_.program().blocks.emplace_back();
    Id entry = 0;
    for (const Instruction& instruction : module_.instructions()) {
      if (instruction.op == SpvOpEntryPoint) entry = instruction[1];
      if (instruction.result != 0 || instruction.op == SpvOpStore || !instruction.targets().empty())
        std::ranges::copy(instruction.inputs(), std::inserter(out_.used, out_.used.end()));
    }
    for (const Instruction& instruction : module_.instructions()) {
      if (instruction.op == SpvOpFunction) break;
      out_.visit(instruction);
      if (instruction.op == SpvOpVariable) {
        declare_global(out_, instruction);
      } else if (instruction.type != 0) {
        lower_value(instruction);
      }
    }
    inline_call(entry, {});
    for (Block& block : out_.program().blocks) {
      for (std::uint32_t& target : block.targets) target = starts_[target];
      if (const auto merge = block.merge) block.merge = starts_[*merge];
      if (const auto merge = block.loop_merge) block.loop_merge = starts_[*merge];
    }
  }

private:
  /// One inlined call. Until the end, blocks name each other by indices into `starts_`.
  struct Frame {
    const Function* function = nullptr;
    std::map<Id, std::uint32_t> labels;
    std::uint32_t after = 0;
    Value result;
  };

  Block& block() { return out_.program().blocks.back(); }

  std::uint32_t new_label() {
    starts_.push_back(0);
    return static_cast<std::uint32_t>(starts_.size() - 1);
  }

  void start_block(std::uint32_t label) {
    starts_[label] = static_cast<std::uint32_t>(out_.program().blocks.size());
    out_.program().blocks.emplace_back();
  }

  void lower_value(const Instruction& instruction) {
    if (instruction.op == SpvOpSpecConstantOp) {
      Instruction plain = instruction;
      plain.op = static_cast<SpvOp>(instruction[0]);
      plain.operands.erase(plain.operands.begin());
      lower_value(plain);
      return;
    }
    const bool is_library = instruction.op == SpvOpExtInst;
    const std::string set = is_library ? module_.def(instruction[0]).text(0) : "";
    if (set == "NonSemantic.DebugPrintf") {
      debug_printf(out_, instruction);
      return;
    }
    if (is_library && set != "GLSL.std.450") out_.unsupported("a function of " + set);
    if (const ScalarFunction* function =
            is_library ? library_function(instruction[1]) : core_function(instruction.op)) {
      apply_by_component(out_, *function, instruction, instruction.inputs());
      return;
    }
    constexpr std::array families = {
        pointers,  loads_and_stores,     composites,          geometry, packing, images,
        subgroups, atomics_and_barriers, cooperative_matrices};
    if (std::ranges::none_of(families, [&](auto family) { return family(out_, instruction); }))
      out_.unsupported(op_name(instruction.op));
  }

  Value inline_call(Id id, std::span<const Id> arguments) {
    if (!functions_.contains(id)) functions_[id] = read_function(module_, id);
    const Function& function = functions_.at(id);
    for (const Instruction& parameter : function.code) {
      if (parameter.op != SpvOpFunctionParameter) continue;
      out_.is_pointer(arguments.front())
          ? out_.set_pointer(parameter.result, out_.pointer(arguments.front()))
          : out_.define(parameter, out_.value(arguments.front()));
      arguments = arguments.subspan(1);
    }
    locals_.enter(out_, function.code);
    Frame frame{.function = &function, .after = new_label()};
    if (!function.returns_once) frame.result = out_.storage(function.code.front().type);
    for (const Id label : function.order) frame.labels[label] = new_label();
    for (const Id label : function.order) {
      if (label != function.order.front()) start_block(frame.labels.at(label));
      lower_block(frame, function.blocks.at(label));
    }
    if (!function.returns_once) start_block(frame.after);
    return frame.result;
  }

  const Value& staging_of(const Instruction& phi) {
    if (!staging_.contains(phi.result)) staging_[phi.result] = out_.storage(phi.type);
    return staging_.at(phi.result);
  }

  void lower_block(Frame& frame, Code code) {
    const auto header = out_.program().blocks.size() - 1;
    for (const Instruction& instruction : code.first(code.size() - 1)) {
      out_.visit(instruction);
      switch (instruction.op) {
        case SpvOpLabel:
        case SpvOpVariable:
        case SpvOpLine:
        case SpvOpNoLine:
        case SpvOpNop: break;
        case SpvOpSelectionMerge: block().merge = frame.labels.at(instruction[0]); break;
        case SpvOpLoopMerge:
          locals_.start_iteration(out_, instruction);
          out_.program().blocks[header].loop_merge = frame.labels.at(instruction[0]);
          out_.program().blocks[header].line = out_.line();
          break;
        case SpvOpFunctionCall:
          out_.define(instruction,
                      inline_call(instruction[0], std::span(instruction.operands).subspan(1)));
          break;
        case SpvOpPhi:
          out_.define(instruction, out_.temporaries(instruction.type));
          out_.copy(staging_of(instruction), out_.value(instruction.result));
          break;
        default: lower_value(instruction);
      }
    }
    out_.visit_branch(code.back());
    leave_block(frame, code);
  }

  /// glslang returns an undefined value from the end of a function that has no `return` there.
  Value returned_value(const Frame& frame, Id id) {
    if (module_.def(id).op != SpvOpUndef) return out_.value(id);
    const Instruction& function = frame.function->code.front();
    const std::string name = module_.name(function.result);
    Value value = out_.temporaries(function.type);
    out_.unset(value, out_.add_variable(name.substr(0, name.find('(')) + "()", name, function.type,
                                        false));
    return value;
  }

  void leave_block(Frame& frame, Code code) {
    const Instruction& last = code.back();
    if (is_return(last)) {
      const Value returned = last.op == SpvOpReturnValue ? returned_value(frame, last[0]) : Value{};
      if (frame.function->returns_once) {
        frame.result = returned;
        return;
      }
      out_.copy(returned, frame.result);
      block().targets = {frame.after};
    }
    if (!block().loop_merge) block().line = out_.line();
    for (const Id way : ways_out(module_, last)) {
      block().targets.push_back(frame.labels.at(way));
      for (const Instruction& phi : frame.function->blocks.at(way)) {
        for (std::size_t i = 0; phi.op == SpvOpPhi && i < phi.operands.size(); i += 2) {
          if (phi[i + 1] == code.front().result) out_.copy(out_.value(phi[i]), staging_of(phi));
        }
      }
    }
    if (last.op == SpvOpBranchConditional) block().cases = {1};
    if (last.op == SpvOpSwitch) {
      for (const auto& [literal, label] : switch_cases(module_, last))
        block().cases.push_back(literal);
    }
    if (!block().cases.empty()) block().selector = out_.number(last[0]).slot;
  }

  Builder out_;
  const Module& module_;
  Locals locals_;
  std::map<Id, Function> functions_;
  std::map<Id, Value> staging_;  ///< By phi: where each block before it leaves its value.
  std::vector<std::uint32_t> starts_;
};

}  // namespace

Program lower(std::shared_ptr<const Shader> shader, std::uint32_t subgroup_size, bool robust,
              Purpose purpose) {
  Program program{.shader = std::move(shader), .subgroup_size = subgroup_size};
  const bool prints = purpose == Purpose::run && !program.shader->spirv_with_printf.empty();
  program.module = std::make_unique<const Module>(prints ? program.shader->spirv_with_printf
                                                         : program.shader->spirv);
  Lowering(program, robust, purpose).run();
  if (purpose == Purpose::run) {
    defer_choices(program);
  } else {
    prepare_counting(program, purpose == Purpose::profile);
  }
  assign_slots(program);
  constexpr std::size_t most_words = std::size_t{1} << 27U;
  if (program.slots * program.lanes() > most_words)
    throw Unsupported(
        "{}: a workgroup of {} invocations with {} values each is too large for the interpreter; "
        "use a smaller local_size, or smaller arrays",
        program.shader->source.name, program.lanes(), program.slots);
  return program;
}

}  // namespace cc::interpreter
