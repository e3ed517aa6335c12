// KHR_shader_subgroup, and the ARB extensions before it. A subgroup is a run of lanes.

#include <fmt/format.h>
#include <spirv/unified1/GLSL.std.450.h>

#include <cmath>

#include "compiler/interpreter/ops/families.hpp"

namespace cc::interpreter {
namespace {

using Members = std::span<const Lane>;

/// Emits an operation that is run once for the active lanes of each run of `size`.
void emit_by_run(Builder& out, std::size_t size, const Value& in, const Value& result,
                 const std::function<void(Workgroup&, const Operation&, Members)>& run,
                 const Effort& effort = {.instructions = 1}) {
  out.emit({.run =
                [size, run](Workgroup& group, const Operation& self) {
                  for (Members rest = group.lanes().list; !rest.empty();) {
                    const auto end = std::ranges::lower_bound(rest, (rest[0] / size + 1) * size);
                    run(group, self, {rest.begin(), end});
                    rest = {end, rest.end()};
                  }
                },
            .in = slots_of(in),
            .out = slots_of(result),
            .weight = 16,
            .is_seen_by_others = true,
            .effort = effort});
}

void set_lane(Workgroup& group, Slot slot, Lane lane, Word value, Poison poison) {
  group.row(slot)[lane] = value;
  group.set_poison(slot, lane, poison);
}

struct Combiner {
  const ScalarFunction* function = nullptr;
  Word identity = 0;
};

std::optional<Combiner> combiner_of(SpvOp op, Scalar type) {
  const Word ones = ~Word{0} >> (64U - type.bits);
  switch (op) {
    case SpvOpGroupNonUniformIAdd: return Combiner{core_function(SpvOpIAdd)};
    case SpvOpGroupNonUniformFAdd: return Combiner{core_function(SpvOpFAdd)};
    case SpvOpGroupNonUniformIMul: return Combiner{core_function(SpvOpIMul), 1};
    case SpvOpGroupNonUniformFMul: return Combiner{core_function(SpvOpFMul), encode(1, type)};
    case SpvOpGroupNonUniformSMin: return Combiner{library_function(GLSLstd450SMin), ones >> 1U};
    case SpvOpGroupNonUniformUMin: return Combiner{library_function(GLSLstd450UMin), ones};
    case SpvOpGroupNonUniformFMin:
      return Combiner{library_function(GLSLstd450FMin), encode(INFINITY, type)};
    case SpvOpGroupNonUniformSMax:
      return Combiner{library_function(GLSLstd450SMax), (ones >> 1U) + 1};
    case SpvOpGroupNonUniformUMax: return Combiner{library_function(GLSLstd450UMax)};
    case SpvOpGroupNonUniformFMax:
      return Combiner{library_function(GLSLstd450FMax), encode(-HUGE_VAL, type)};
    case SpvOpGroupNonUniformBitwiseAnd:
    case SpvOpGroupNonUniformLogicalAnd: return Combiner{core_function(SpvOpBitwiseAnd), ones};
    case SpvOpGroupNonUniformBitwiseOr:
    case SpvOpGroupNonUniformLogicalOr: return Combiner{core_function(SpvOpBitwiseOr)};
    case SpvOpGroupNonUniformBitwiseXor:
    case SpvOpGroupNonUniformLogicalXor: return Combiner{core_function(SpvOpBitwiseXor)};
    default: return std::nullopt;
  }
}

class Subgroups {
public:
  explicit Subgroups(Builder& out) : out_(out), size_(out.program().subgroup_size) {}

  std::optional<Value> lower(const Instruction& instruction) {
    const SpvOp op = instruction.op;
    // All but those of the ARB extensions start with a scope.
    const std::size_t first = op >= SpvOpSubgroupBallotKHR ? 0 : 1;
    const auto operand = [&](std::size_t i) { return out_.value(instruction[first + i]); };
    const auto moved = [&](SpvOp how) {
      return shuffle(operand(0), apply(out_, how, {place(), as_place(operand(1)[0])}));
    };
    switch (op) {
      case SpvOpGroupNonUniformElect: return Value{equal(place(), first_place())};
      case SpvOpGroupNonUniformAll:
      case SpvOpSubgroupAllKHR: return Value{reduce(SpvOpGroupNonUniformLogicalAnd, operand(0)[0])};
      case SpvOpGroupNonUniformAny:
      case SpvOpSubgroupAnyKHR: return Value{reduce(SpvOpGroupNonUniformLogicalOr, operand(0)[0])};
      case SpvOpGroupNonUniformAllEqual:
      case SpvOpSubgroupAllEqualKHR: return Value{all_equal(operand(0))};
      case SpvOpGroupNonUniformBroadcastFirst:
      case SpvOpSubgroupFirstInvocationKHR: return shuffle(operand(0), first_place());
      case SpvOpGroupNonUniformBroadcast:
      case SpvOpGroupNonUniformShuffle:
      case SpvOpSubgroupReadInvocationKHR: return shuffle(operand(0), as_place(operand(1)[0]));
      case SpvOpGroupNonUniformShuffleXor: return moved(SpvOpBitwiseXor);
      case SpvOpGroupNonUniformShuffleUp: return moved(SpvOpISub);
      case SpvOpGroupNonUniformShuffleDown: return moved(SpvOpIAdd);
      case SpvOpGroupNonUniformQuadBroadcast: {
        const Number quad = apply(out_, SpvOpBitwiseAnd, {place(), out_.constant(~3U)});
        return shuffle(operand(0), apply(out_, SpvOpIAdd, {quad, operand(1)[0]}));
      }
      case SpvOpGroupNonUniformQuadSwap: {
        const Number step = apply(out_, SpvOpIAdd, {operand(1)[0], out_.constant(1)});
        return shuffle(operand(0), apply(out_, SpvOpBitwiseXor, {place(), step}));
      }
      case SpvOpGroupNonUniformBallot:
      case SpvOpSubgroupBallotKHR: return ballot(operand(0)[0]);
      case SpvOpGroupNonUniformInverseBallot: return of_ballot(op, operand(0), place());
      case SpvOpGroupNonUniformBallotBitExtract: return of_ballot(op, operand(0), operand(1)[0]);
      case SpvOpGroupNonUniformBallotFindLSB:
      case SpvOpGroupNonUniformBallotFindMSB:
        return of_ballot(op, operand(0), out_.constant(size_));
      case SpvOpGroupNonUniformBallotBitCount: {
        Number end = instruction[1] == SpvGroupOperationReduce ? out_.constant(size_) : place();
        if (instruction[1] == SpvGroupOperationInclusiveScan)
          end = apply(out_, SpvOpIAdd, {end, out_.constant(1)});
        return of_ballot(op, operand(1), end);
      }
      default:
        return combiner_of(op, uint32) ? std::optional(arithmetic(instruction)) : std::nullopt;
    }
  }

private:
  static Number as_place(Number number) { return {.slot = number.slot, .type = int32}; }

  Number place() { return as_place(out_.built_in(SpvBuiltInSubgroupLocalInvocationId)); }
  Number first_place() { return reduce(SpvOpGroupNonUniformUMin, place()); }

  Number equal(Number a, Number b) {
    return apply(out_, *core_function(a.type.is_integer() ? SpvOpIEqual : SpvOpFOrdEqual), boolean,
                 {a, b});
  }

  Number all_equal(const Value& value) {
    const Value firsts = shuffle(value, first_place());
    Number same = out_.constant(1, boolean);
    for (std::size_t i = 0; i < value.size(); ++i)
      same = apply(out_, SpvOpLogicalAnd, {same, equal(value[i], firsts[i])});
    return reduce(SpvOpGroupNonUniformLogicalAnd, same);
  }

  Number reduce(SpvOp op, Number number, std::uint32_t how = SpvGroupOperationReduce,
                std::size_t cluster = 128) {
    const Number result = out_.temporary(number.type);
    // It takes a shuffle and an operation for each halving, and combines one value for each lane.
    Effort effort{
        .flops = op == SpvOpGroupNonUniformFAdd || op == SpvOpGroupNonUniformFMul ? 1.0F : 0.0F,
        .instructions = number.type == boolean ? 1.0F : 10.0F};
    if (number.type.bits != 32)
      effort.type = number.type.bits == 64 ? FloatType::fp64 : FloatType::fp16;
    emit_by_run(
        out_, std::min(size_, cluster), {number}, {result},
        [combiner = combiner_of(op, number.type).value_or(Combiner{}), how, type = number.type,
         line = out_.line()](Workgroup& group, const Operation& self, Members members) {
          Word sum = combiner.identity;
          Poison poison = 0;
          for (const Lane lane : members) {
            if (how == SpvGroupOperationExclusiveScan)
              set_lane(group, self.out[0], lane, sum, poison);
            sum = evaluate(*combiner.function, type, sum, group.row(self.in[0])[lane]);
            poison = group.tracker.join(poison, group.used_poison(self.in, lane, line));
            if (how == SpvGroupOperationInclusiveScan)
              set_lane(group, self.out[0], lane, sum, poison);
          }
          if (how != SpvGroupOperationReduce) return;
          for (const Lane lane : members) set_lane(group, self.out[0], lane, sum, poison);
        },
        effort);
    return result;
  }

  Value arithmetic(const Instruction& instruction) {
    if (instruction[1] > SpvGroupOperationClusteredReduce)
      out_.unsupported("a partitioned subgroup operation");
    Value value = out_.value(instruction[2]);
    for (Number& number : value) {
      number = instruction[1] == SpvGroupOperationClusteredReduce
                   ? reduce(instruction.op, number, SpvGroupOperationReduce,
                            std::max<Word>(out_.module().constant(instruction[3]).value_or(1), 1))
                   : reduce(instruction.op, number, instruction[1]);
    }
    return value;
  }

  Value shuffle(Value value, Number source) {
    const std::uint32_t site = out_.add_site(
        {.describe =
             [](const Event& event) {
               return fmt::format(
                   "A value is read from lane {} of the subgroup, where no invocation is active",
                   static_cast<std::int32_t>(event.values[0]));
             },
         .fix = "Use such a value only where its source is active and within gl_SubgroupSize."});
    for (Number& number : value) {
      const Number result = out_.temporary(number.type);
      emit_by_run(out_, size_, {source, number}, {result},
                  [site, size = size_, line = out_.line()](Workgroup& group, const Operation& self,
                                                           Members members) {
                    for (const Lane lane : members) {
                      const Word place = group.row(self.in[0])[lane];
                      const Word from = (lane / size * size) + place;
                      const bool is_there = std::ranges::binary_search(members, from);
                      Poison poison = group.used_poison(std::span(self.in).first(1), lane, line);
                      if (poison == 0)
                        poison = is_there ? group.poison(self.in[1], from)
                                          : group.tracker.raise(
                                                {.site = site, .lane = lane, .values = {place}});
                      set_lane(group, self.out[0], lane,
                               group.row(self.in[1])[is_there ? from : lane], poison);
                    }
                  });
      number = result;
    }
    return value;
  }

  Value ballot(Number vote) {
    Value words;
    while (words.size() < 4) words.push_back(out_.temporary(uint32));
    emit_by_run(out_, size_, {vote}, words,
                [size = size_, line = out_.line()](Workgroup& group, const Operation& self,
                                                   Members members) {
                  std::array<Word, 4> bits = {};
                  std::array<Poison, 4> poisons = {};
                  for (const Lane lane : members) {
                    const std::size_t word = lane % size / 32;
                    bits[word] |= group.row(self.in[0])[lane] << (lane % size % 32);
                    poisons[word] =
                        group.tracker.join(poisons[word], group.used_poison(self.in, lane, line));
                  }
                  for (const Lane lane : members) {
                    for (std::size_t i = 0; i < bits.size(); ++i)
                      set_lane(group, self.out[i], lane, bits[i], poisons[i]);
                  }
                });
    return words;
  }

  /// The bit at `place`, or else a function of the bits below it.
  Value of_ballot(SpvOp op, Value words, Number place) {
    const Number result = out_.temporary(uint32);
    words.push_back(place);
    emit_by_run(out_, size_, words, {result},
                [op, line = out_.line()](Workgroup& group, const Operation& self, Members members) {
                  for (const Lane lane : members) {
                    std::array<Word, 5> in = {};
                    for (std::size_t i = 0; i < in.size(); ++i) in[i] = group.row(self.in[i])[lane];
                    set_lane(group, self.out[0], lane, ballot_function(op, in),
                             group.used_poison(self.in, lane, line));
                  }
                });
    return {result};
  }

  static Word ballot_function(SpvOp op, const std::array<Word, 5>& in) {
    const Word place = in[4];
    if (op == SpvOpGroupNonUniformInverseBallot || op == SpvOpGroupNonUniformBallotBitExtract)
      return in[place / 32 % 4] >> (place % 32) & 1U;
    Word answer = op == SpvOpGroupNonUniformBallotBitCount ? 0 : UINT32_MAX;
    for (Word start = 0; start < place; start += 32) {
      const Word bits = in[start / 32] & ((Word{1} << std::min<Word>(place - start, 32)) - 1);
      if (op == SpvOpGroupNonUniformBallotBitCount) {
        answer += std::popcount(bits);
      } else if (bits != 0) {
        if (op == SpvOpGroupNonUniformBallotFindLSB) return start + std::countr_zero(bits);
        answer = start + 63 - std::countl_zero(bits);
      }
    }
    return answer;
  }

  Builder& out_;
  std::size_t size_;
};

}  // namespace

bool subgroups(Builder& out, const Instruction& instruction) {
  std::optional<Value> value = Subgroups(out).lower(instruction);
  if (!value) return false;
  out.program().subgroup_operations.insert(out.line());
  out.program().lanes_interact = true;
  out.define(instruction, std::move(*value));
  return true;
}

}  // namespace cc::interpreter
