// Instructions that split a number into parts, or make one of several.

#include <spirv/unified1/GLSL.std.450.h>

#include <cmath>

#include "compiler/interpreter/ops/families.hpp"

namespace cc::interpreter {
namespace {

Scalar unsigned_of(std::size_t bits) {
  return {.kind = Scalar::Kind::uint, .bits = static_cast<std::uint8_t>(bits)};
}

Number convert(Builder& out, SpvOp op, Scalar type, Number number) {
  return apply(out, *core_function(op), type, {number});
}

/// The same bits as scalars of another type, the lowest first.
Value reinterpreted(Builder& out, const Value& from, Scalar type) {
  static const ScalarFunction part{each_lane([](Word a, Word shift) { return a >> shift; })};
  static const ScalarFunction with_part{
      each_lane([](Word a, Word b, Word shift) { return a | b << shift; })};
  const std::size_t bits = from.front().type.bits;
  Value to;
  for (std::size_t bit = 0; bit < bits * from.size(); bit += type.bits) {
    Number number = from[bit / bits];
    if (type.bits < bits)
      number = apply(out, part, unsigned_of(type.bits), {number, out.constant(bit % bits)});
    for (std::size_t shift = bits; shift < type.bits; shift += bits)
      number = apply(out, with_part, unsigned_of(type.bits),
                     {number, from.at((bit + shift) / bits), out.constant(shift)});
    to.push_back({.slot = number.slot, .type = type});
  }
  return to;
}

Value packed(Builder& out, Value parts, Scalar code) {
  static const ScalarFunction to_code{each_lane([](double x, double lowest, double highest) {
    return static_cast<Signed>(std::nearbyint(std::fmin(std::fmax(x, lowest), 1) * highest));
  })};
  for (Number& part : parts) {
    part = code == float16 ? convert(out, SpvOpFConvert, code, part)
                           : apply(out, to_code, unsigned_of(code.bits),
                                   {part, out.floating(lowest_code(code) < 0 ? -1 : 0, float32),
                                    out.floating(highest_code(code), float32)});
  }
  return reinterpreted(out, parts, uint32);
}

Value unpacked(Builder& out, const Value& word, Scalar code) {
  static const ScalarFunction from_unsigned{
      each_lane([](Word x, double highest) { return static_cast<double>(x) / highest; })};
  static const ScalarFunction from_signed{each_lane(
      [](Signed x, double highest) { return std::fmax(static_cast<double>(x) / highest, -1); })};
  Value parts = reinterpreted(out, word, code);
  for (Number& part : parts) {
    part = code == float16 ? convert(out, SpvOpFConvert, float32, part)
                           : apply(out, lowest_code(code) < 0 ? from_signed : from_unsigned,
                                   float32, {part, out.floating(highest_code(code), float32)});
  }
  return parts;
}

/// Two results for each component. The second goes through a pointer if there is one.
Value in_two(Builder& out, const Instruction& instruction, const ScalarFunction& first,
             const ScalarFunction& second, std::span<const Id> operands) {
  std::optional<Pointer> target;
  if (out.is_pointer(operands.back())) {
    target = out.pointer(operands.back());
    operands = operands.first(operands.size() - 1);
  }
  const Scalar second_type = out.scalars(target ? target->type : instruction.type).back();
  Value firsts;
  Value seconds;
  for (std::size_t i = 0; i < out.value(operands[0]).size(); ++i) {
    Value numbers;
    for (const Id operand : operands) numbers.push_back(out.value(operand).at(i));
    firsts.push_back(apply(out, first, numbers[0].type, numbers));
    seconds.push_back(apply(out, second, second_type, numbers));
  }
  if (target) {
    store(out, *target, seconds);
  } else {
    firsts.insert(firsts.end(), seconds.begin(), seconds.end());
  }
  return firsts;
}

Value integer_dot(Builder& out, const Instruction& instruction) {
  static const ScalarFunction saturated_signed{.compute = each_lane([](Signed a, Word width) {
                                                 const Signed end = Signed{1} << (width - 1);
                                                 return std::clamp(a, -end, end - 1);
                                               }),
                                               .takes_width = true};
  static const ScalarFunction saturated_unsigned{
      .compute = each_lane([](Word a, Word width) { return std::min(a, (Word{1} << width) - 1); }),
      .takes_width = true};
  constexpr Scalar wide{.kind = Scalar::Kind::sint, .bits = 64};
  const std::uint32_t form = (instruction.op - SpvOpSDotKHR) % 3;  // Signed, unsigned or mixed.
  const auto widened = [&](Id id, bool is_signed) {
    Value parts = out.value(id);
    if (parts.size() == 1 && id != (instruction.op >= SpvOpSDotAccSatKHR ? instruction[2] : 0))
      parts = reinterpreted(out, parts, unsigned_of(8));
    for (Number& part : parts)
      part = convert(out, is_signed ? SpvOpSConvert : SpvOpUConvert, wide, part);
    return parts;
  };
  const Value a = widened(instruction[0], form != 1);
  const Value b = widened(instruction[1], form == 0);
  const bool accumulates = instruction.op >= SpvOpSDotAccSatKHR;
  Number sum = accumulates ? widened(instruction[2], form != 1).at(0) : out.constant(0, wide);
  for (std::size_t i = 0; i < a.size(); ++i)
    sum = apply(out, SpvOpIAdd, {sum, apply(out, SpvOpIMul, {a[i], b.at(i)})});
  const Scalar type = out.scalars(instruction.type).at(0);
  if (!accumulates || type.bits == 64) return {convert(out, SpvOpUConvert, type, sum)};
  return {apply(out, form == 1 ? saturated_unsigned : saturated_signed, type, {sum})};
}

/// The upper 64 bits of a product of 128.
Word high_product(Word a, Word b) {
  constexpr Word low = 0xFFFFFFFF;
  const Word middle = ((a >> 32U) * (b & low)) + (((a & low) * (b & low)) >> 32U);
  const Word other_middle = ((a & low) * (b >> 32U)) + (middle & low);
  return ((a >> 32U) * (b >> 32U)) + (middle >> 32U) + (other_middle >> 32U);
}

std::optional<Value> core_packing(Builder& out, const Instruction& instruction) {
  static const ScalarFunction carry{.compute = each_lane([](Word a, Word b, Word width) {
                                      return ((a + b) & (~Word{0} >> (64 - width))) < a;
                                    }),
                                    .takes_width = true};
  static const ScalarFunction unsigned_high{.compute = each_lane([](Word a, Word b, Word width) {
                                              return width < 64 ? a * b >> width
                                                                : high_product(a, b);
                                            }),
                                            .takes_width = true};
  static const ScalarFunction signed_high{.compute = each_lane([](Signed a, Signed b, Word width) {
                                            if (width < 64)
                                              return static_cast<Word>(a * b >> width);
                                            // Read as unsigned, a negative factor is 2^64 too
                                            // large, which adds the other factor here.
                                            const auto x = static_cast<Word>(a);
                                            const auto y = static_cast<Word>(b);
                                            return high_product(x, y) - (a < 0 ? y : 0) -
                                                   (b < 0 ? x : 0);
                                          }),
                                          .takes_width = true};
  const auto both = [&](SpvOp first, const ScalarFunction& second) {
    return in_two(out, instruction, *core_function(first), second, instruction.operands);
  };
  if (instruction.op >= SpvOpSDotKHR && instruction.op <= SpvOpSUDotAccSatKHR)
    return integer_dot(out, instruction);
  switch (instruction.op) {
    case SpvOpBitcast:
      return reinterpreted(out, out.value(instruction[0]), out.scalars(instruction.type).at(0));
    case SpvOpIAddCarry: return both(SpvOpIAdd, carry);
    case SpvOpISubBorrow: return both(SpvOpISub, *core_function(SpvOpULessThan));
    case SpvOpUMulExtended: return both(SpvOpIMul, unsigned_high);
    case SpvOpSMulExtended: return both(SpvOpIMul, signed_high);
    default: return std::nullopt;
  }
}

std::optional<Value> library_packing(Builder& out, const Instruction& instruction) {
  static const ScalarFunction fraction{each_lane([](double x) {
    double whole = 0;
    return std::modf(x, &whole);
  })};
  static const ScalarFunction significand{
      .compute = each_lane([](double x) {
        int exponent = 0;
        return std::frexp(x, &exponent);
      }),
      .rules = {{each_lane([](double x) { return !std::isfinite(x); }), "frexp({0}) is undefined",
                 "Test it with isinf and isnan first."}}};
  static const ScalarFunction exponent{.compute = each_lane([](double x) {
                                         return x == 0 || !std::isfinite(x) ? 0 : std::ilogb(x) + 1;
                                       }),
                                       .rules = significand.rules};
  // In the order of both the packing and the unpacking functions, which differ.
  using enum Scalar::Kind;
  constexpr std::array packed_codes = {Scalar{snorm, 8}, Scalar{unorm, 8}, Scalar{snorm, 16},
                                       Scalar{unorm, 16}, float16};
  constexpr std::array unpacked_codes = {Scalar{snorm, 16}, Scalar{unorm, 16}, float16,
                                         Scalar{snorm, 8}, Scalar{unorm, 8}};
  const auto operands = std::span(instruction.operands).subspan(2);
  const std::uint32_t function = instruction[1];
  if (function >= GLSLstd450PackSnorm4x8 && function <= GLSLstd450PackHalf2x16)
    return packed(out, out.value(operands[0]), packed_codes.at(function - GLSLstd450PackSnorm4x8));
  if (function >= GLSLstd450UnpackSnorm2x16 && function <= GLSLstd450UnpackUnorm4x8)
    return unpacked(out, out.value(operands[0]),
                    unpacked_codes.at(function - GLSLstd450UnpackSnorm2x16));
  switch (function) {
    case GLSLstd450PackDouble2x32:
    case GLSLstd450UnpackDouble2x32:
      return reinterpreted(out, out.value(operands[0]), out.scalars(instruction.type).at(0));
    case GLSLstd450Modf:
    case GLSLstd450ModfStruct:
      return in_two(out, instruction, fraction, *library_function(GLSLstd450Trunc), operands);
    case GLSLstd450Frexp:
    case GLSLstd450FrexpStruct: return in_two(out, instruction, significand, exponent, operands);
    default: return std::nullopt;
  }
}

}  // namespace

bool packing(Builder& out, const Instruction& instruction) {
  std::optional<Value> value = instruction.op == SpvOpExtInst ? library_packing(out, instruction)
                                                              : core_packing(out, instruction);
  if (value) out.define(instruction, std::move(*value));
  return value.has_value();
}

}  // namespace cc::interpreter
