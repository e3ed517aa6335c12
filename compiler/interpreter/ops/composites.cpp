// Taking values apart and putting them together, which mostly only renames slots.

#include "compiler/interpreter/ops/families.hpp"

namespace cc::interpreter {
namespace {

/// The first scalar of the part that the literal indices name.
std::size_t start_of_part(Builder& out, Id type, std::span<const std::uint32_t> indices) {
  std::size_t start = 0;
  for (const std::uint32_t index : indices) {
    start += out.scalars_before(type, index);
    type = out.module().part_type(type, index);
  }
  return start;
}

Value joined(Builder& out, const Instruction& instruction) {
  Value all;
  for (const Id part : instruction.operands)
    std::ranges::copy(out.value(part), std::back_inserter(all));
  // A cooperative matrix is made from one scalar.
  if (all.size() == 1) all.resize(out.scalars(instruction.type).size(), Number(all.front()));
  return all;
}

Value undefined(Builder& out, Id type, Id result) {
  Value value = out.temporaries(type);
  out.unset(value, out.add_variable("", std::to_string(result), type, false));
  return value;
}

Value shuffled(Builder& out, const Instruction& instruction) {
  Value both = out.value(instruction[0]);
  std::ranges::copy(out.value(instruction[1]), std::back_inserter(both));
  Value chosen;
  for (const std::uint32_t index : std::span(instruction.operands).subspan(2))
    chosen.push_back(index < both.size() ? both[index] : out.constant(0));
  return chosen;
}

/// Indexing a value goes through a variable, which has the checks.
Value indexed(Builder& out, const Instruction& instruction) {
  const Id type = out.module().def(instruction[0]).type;
  const Value slots = out.storage(type);
  const Pointer vector{.type = type,
                       .offset = slots.front().slot,
                       .root_offset = slots.front().slot,
                       .root_size = slots.size(),
                       .name = "a vector"};
  store(out, vector, out.value(instruction[0]));
  const Pointer component = step_into(out, vector, out.number(instruction.operands.back()));
  if (instruction.op == SpvOpVectorExtractDynamic) return load(out, component);
  store(out, component, out.value(instruction[1]));
  return load(out, vector);
}

Value selected(Builder& out, const Instruction& instruction) {
  const Value& conditions = out.value(instruction[0]);
  Value chosen = out.value(instruction[1]);
  for (std::size_t i = 0; i < chosen.size(); ++i)
    chosen[i] = select(out, conditions[conditions.size() == 1 ? 0 : i], chosen[i],
                       out.value(instruction[2]).at(i));
  return chosen;
}

Value folded(Builder& out, SpvOp op, const Value& parts) {
  Number all = parts.front();
  for (const Number& part : std::span(parts).subspan(1)) all = apply(out, op, {all, part});
  return {all};
}

std::optional<Value> composite(Builder& out, const Instruction& instruction) {
  const std::span<const std::uint32_t> operands = instruction.operands;
  switch (instruction.op) {
    case SpvOpConstantTrue:
    case SpvOpSpecConstantTrue: return Value{out.constant(1)};
    case SpvOpConstantFalse:
    case SpvOpSpecConstantFalse:
    case SpvOpConstantNull: return Value(out.scalars(instruction.type).size(), out.constant(0));
    case SpvOpConstant:
    case SpvOpSpecConstant: {
      const Word bits = operands[0] | (operands.size() > 1 ? Word{operands[1]} << 32U : 0);
      return Value{out.constant(detail::result<true>(bits, out.scalars(instruction.type).at(0)))};
    }
    case SpvOpConstantComposite:
    case SpvOpSpecConstantComposite:
    case SpvOpCompositeConstruct: return joined(out, instruction);
    case SpvOpUndef: return undefined(out, instruction.type, instruction.result);
    case SpvOpCopyObject:
    case SpvOpCopyLogical: return out.value(operands[0]);
    case SpvOpCompositeExtract: {
      const std::size_t start =
          start_of_part(out, out.module().def(operands[0]).type, operands.subspan(1));
      const auto part =
          std::span(out.value(operands[0])).subspan(start, out.scalars(instruction.type).size());
      return Value(part.begin(), part.end());
    }
    case SpvOpCompositeInsert: {
      Value whole = out.value(operands[1]);
      std::ranges::copy(out.value(operands[0]),
                        &whole.at(start_of_part(out, instruction.type, operands.subspan(2))));
      return whole;
    }
    case SpvOpVectorShuffle: return shuffled(out, instruction);
    case SpvOpVectorExtractDynamic:
    case SpvOpVectorInsertDynamic: return indexed(out, instruction);
    case SpvOpSelect: return selected(out, instruction);
    case SpvOpAny: return folded(out, SpvOpLogicalOr, out.value(operands[0]));
    case SpvOpAll: return folded(out, SpvOpLogicalAnd, out.value(operands[0]));
    default: return std::nullopt;
  }
}

}  // namespace

bool composites(Builder& out, const Instruction& instruction) {
  std::optional<Value> value = composite(out, instruction);
  if (value) out.define(instruction, std::move(*value));
  return value.has_value();
}

}  // namespace cc::interpreter
