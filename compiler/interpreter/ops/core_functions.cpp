// SPIR-V's own instructions on scalars, and where each is undefined. Where a result is undefined,
// these give what NVIDIA's hardware does or else zero, and never trap.

#include <cfloat>
#include <cmath>

#include "compiler/interpreter/ops/scalar_function.hpp"

namespace cc::interpreter {
namespace {

using CoreTable = std::map<SpvOp, ScalarFunction>;

Word low_bits(Word count) { return count >= 64 ? ~Word{0} : (Word{1} << count) - 1; }

Word bit_field(Word bits, Word offset, Word count) {
  return offset >= 64 ? 0 : bits >> offset & low_bits(count);
}

Signed signed_remainder(Signed a, Signed b) { return b == 0 || b == -1 ? 0 : a % b; }

/// Where integers of that many bits end.
double power_of_two(Word bits) { return 2.0 * static_cast<double>(Word{1} << (bits - 1)); }

void add_integer_arithmetic(CoreTable& table) {
  constexpr const char* test_divisor = "Test the divisor first, or use max(divisor, 1).";
  const RowFunction by_zero = each_lane([](Word, Word b) { return b == 0; });
  const Rule quotient{by_zero, "{0} / {1} is undefined", test_divisor};
  const Rule remainder{by_zero, "{0} % {1} is undefined", test_divisor};
  const Rule negative{each_lane([](Signed a, Signed b) { return a < 0 || b < 0; }),
                      "{0} % {1} is undefined, since an operand is negative",
                      "Add a multiple of the divisor first, so that neither is below zero."};
  table[SpvOpIAdd] = {each_lane([](Word a, Word b) { return a + b; }), "{0} + {1}"};
  table[SpvOpISub] = {each_lane([](Word a, Word b) { return a - b; }), "{0} - {1}"};
  table[SpvOpIMul] = {.compute = each_lane([](Word a, Word b) { return a * b; }),
                      .formula = "{0} * {1}",
                      .absorbing = 0};
  table[SpvOpSNegate] = {each_lane([](Word a) { return 0 - a; })};
  table[SpvOpUDiv] = {.compute = each_lane([](Word a, Word b) { return b == 0 ? ~b : a / b; }),
                      .rules = {quotient}};
  table[SpvOpUMod] = {.compute = each_lane([](Word a, Word b) { return b == 0 ? ~b : a % b; }),
                      .rules = {remainder}};
  table[SpvOpSDiv] = {
      .compute = each_lane([](Signed a, Signed b) {
        return b == 0 || b == -1 ? static_cast<Word>(a) * b : static_cast<Word>(a / b);
      }),
      .rules = {quotient,
                {each_lane([](Word a, Signed b, Word width) {
                   return b == -1 && a == Word{1} << (width - 1);
                 }),
                 "{0} / {1} is undefined, since the result does not fit", "Use a wider type."}},
      .takes_width = true};
  table[SpvOpSRem] = {
      .compute = each_lane([](Signed a, Signed b) { return signed_remainder(a, b); }),
      .rules = {remainder, negative}};
  table[SpvOpSMod] = {.compute = each_lane([](Signed a, Signed b) {
                        const Signed rest = signed_remainder(a, b);
                        return rest != 0 && (rest < 0) != (b < 0) ? rest + b : rest;
                      }),
                      .rules = {remainder, negative}};
}

void add_bit_functions(CoreTable& table) {
  const RowFunction too_far =
      each_lane([](Word a, Word count, Word width) { return a != 0 && count >= width; });
  const auto shift = [&](RowFunction compute, const char* description,
                         const char* formula = nullptr) {
    return ScalarFunction{.compute = compute,
                          .formula = formula,
                          .rules = {{too_far, description,
                                     "Mask the count, or handle a shift by the full width "
                                     "separately, because GPUs differ on it."}},
                          .takes_width = true};
  };
  table[SpvOpShiftLeftLogical] =
      shift(each_lane([](Word a, Word count) { return count >= 64 ? 0 : a << count; }),
            "{0} << {1} is undefined, since the count is negative or not below {2}", "{0} << {1}");
  constexpr const char* right =
      "{0} >> {1} is undefined, since the count is negative or not below {2}";
  table[SpvOpShiftRightLogical] =
      shift(each_lane([](Word a, Word count) { return count >= 64 ? 0 : a >> count; }), right);
  table[SpvOpShiftRightArithmetic] =
      shift(each_lane([](Signed a, Word count) { return a >> std::min<Word>(count, 63); }), right);
  table[SpvOpBitwiseAnd] = table[SpvOpLogicalAnd] = {
      .compute = each_lane([](Word a, Word b) { return a & b; }), .absorbing = 0};
  table[SpvOpBitwiseOr] = table[SpvOpLogicalOr] = {
      .compute = each_lane([](Word a, Word b) { return a | b; }), .absorbing = ~Word{0}};
  table[SpvOpBitwiseXor] = {each_lane([](Word a, Word b) { return a ^ b; })};
  table[SpvOpNot] = table[SpvOpLogicalNot] = {each_lane([](Word a) { return ~a; })};
  table[SpvOpBitCount] = {each_lane([](Word a) { return std::popcount(a); })};
  table[SpvOpBitReverse] = {.compute = each_lane([](Word a, Word width) {
                              Word reversed = 0;
                              for (Word bit = 0; bit < width; ++bit)
                                reversed = reversed << 1U | (a >> bit & 1U);
                              return reversed;
                            }),
                            .takes_width = true};

  constexpr const char* fit_field = "Keep both at or above zero, and their sum within the width.";
  const Rule extracted{
      each_lane([](Word, Word offset, Word count, Word width) { return offset + count > width; }),
      "bitfieldExtract({0}, {1}, {2}) is undefined, since the field is not within {3} bits",
      fit_field};
  table[SpvOpBitFieldUExtract] = {.compute = each_lane([](Word a, Word offset, Word count) {
                                    return bit_field(a, offset, count);
                                  }),
                                  .rules = {extracted},
                                  .takes_width = true};
  table[SpvOpBitFieldSExtract] = {.compute = each_lane([](Word a, Word offset, Word count) {
                                    const Word sign = low_bits(count) & ~(low_bits(count) >> 1U);
                                    return (bit_field(a, offset, count) ^ sign) - sign;
                                  }),
                                  .rules = {extracted},
                                  .takes_width = true};
  table[SpvOpBitFieldInsert] = {
      .compute = each_lane([](Word a, Word field, Word offset, Word count) {
        return offset >= 64
                   ? a
                   : (a & ~(low_bits(count) << offset)) | (field & low_bits(count)) << offset;
      }),
      .rules = {{each_lane([](Word, Word, Word offset, Word count, Word width) {
                   return offset + count > width;
                 }),
                 "bitfieldInsert({0}, {1}, {2}, {3}) is undefined, since the field is not within "
                 "{4} bits",
                 fit_field}},
      .takes_width = true,
      .overwrites = true};
}

void add_float_arithmetic(CoreTable& table) {
  constexpr const char* keep_off_zero = "Test the divisor first, or keep it away from zero.";
  const Rule remainder{each_lane([](double, double b) { return b == 0; }),
                       "mod({0}, {1}) divides by zero", keep_off_zero, PoisonExpiry::when_tested};
  table[SpvOpFAdd] = {each_lane([](double a, double b) { return a + b; }), "{0} + {1}"};
  table[SpvOpFSub] = {each_lane([](double a, double b) { return a - b; }), "{0} - {1}"};
  table[SpvOpFMul] = table[SpvOpVectorTimesScalar] = {
      each_lane([](double a, double b) { return a * b; }), "{0} * {1}"};
  table[SpvOpFNegate] = {each_lane([](double a) { return -a; })};
  table[SpvOpFDiv] = {
      each_lane([](double a, double b) { return a / b; }),
      "{0} / {1}",
      {{each_lane([](double, double b) { return b == 0; }), "{0} / {1} divides by zero",
        keep_off_zero, PoisonExpiry::when_finite}},
      {each_lane([](double, double b) { return b != 0 && std::abs(b) < FLT_MIN; }),
       "the divisor {1} is denormal, so some GPUs take it for zero, here and in any "
       "test of it. Test it against a small bound, such as 1e-20."}};
  table[SpvOpFRem] = {.compute = each_lane([](double a, double b) { return std::fmod(a, b); }),
                      .rules = {remainder}};
  table[SpvOpFMod] = {.compute = each_lane([](double a, double b) {
                        const double rest = std::fmod(a, b);
                        return rest != 0 && (rest < 0) != (b < 0) ? rest + b : rest;
                      }),
                      .rules = {remainder}};
  table[SpvOpFDiv].error = {.ulps = 2.5};
  // GPUs divide to find a remainder, so mod(6.0, 3.0) may well be 3.0.
  table[SpvOpFRem].error = table[SpvOpFMod].error = {.ulps = 2.5, .moves_operand = true};
  table[SpvOpIsNan] = {.compute = each_lane([](double a) { return std::isnan(a); }), .tests = true};
  table[SpvOpIsInf] = {.compute = each_lane([](double a) { return std::isinf(a); }), .tests = true};
}

/// Their opcodes are in the order of these.
template <typename Type>
void add_orderings(CoreTable& table, const std::array<SpvOp, 4>& ops) {
  const std::array functions = {each_lane([](Type a, Type b) { return a < b; }),
                                each_lane([](Type a, Type b) { return a > b; }),
                                each_lane([](Type a, Type b) { return a <= b; }),
                                each_lane([](Type a, Type b) { return a >= b; })};
  for (std::size_t i = 0; i < ops.size(); ++i)
    table[ops.at(i)] = {.compute = functions.at(i), .bounds = true};
}

void add_comparisons(CoreTable& table) {
  table[SpvOpIEqual] =
      table[SpvOpLogicalEqual] = {each_lane([](Word a, Word b) { return a == b; })};
  table[SpvOpINotEqual] =
      table[SpvOpLogicalNotEqual] = {each_lane([](Word a, Word b) { return a != b; })};
  add_orderings<Word>(
      table, {SpvOpULessThan, SpvOpUGreaterThan, SpvOpULessThanEqual, SpvOpUGreaterThanEqual});
  add_orderings<Signed>(
      table, {SpvOpSLessThan, SpvOpSGreaterThan, SpvOpSLessThanEqual, SpvOpSGreaterThanEqual});
  add_orderings<double>(table, {SpvOpFOrdLessThan, SpvOpFOrdGreaterThan, SpvOpFOrdLessThanEqual,
                                SpvOpFOrdGreaterThanEqual});
  const auto add = [&](SpvOp op, RowFunction compute) {
    table[op] = {.compute = compute, .bounds = true};
  };
  add(SpvOpFOrdEqual, each_lane([](double a, double b) { return a == b; }));
  add(SpvOpFUnordNotEqual, each_lane([](double a, double b) { return a != b; }));
  add(SpvOpFOrdNotEqual, each_lane([](double a, double b) { return std::islessgreater(a, b); }));
  add(SpvOpFUnordEqual, each_lane([](double a, double b) { return !std::islessgreater(a, b); }));
  add(SpvOpFUnordLessThan,
      each_lane([](double a, double b) { return !std::isgreaterequal(a, b); }));
  add(SpvOpFUnordGreaterThan,
      each_lane([](double a, double b) { return !std::islessequal(a, b); }));
  add(SpvOpFUnordLessThanEqual,
      each_lane([](double a, double b) { return !std::isgreater(a, b); }));
  add(SpvOpFUnordGreaterThanEqual,
      each_lane([](double a, double b) { return !std::isless(a, b); }));
}

bool fits_unsigned(double value, Word width) { return value > -1 && value < power_of_two(width); }

bool fits_signed(double value, Word width) {
  return std::trunc(value) >= -power_of_two(width - 1) && value < power_of_two(width - 1);
}

void add_conversions(CoreTable& table) {
  table[SpvOpUConvert] = {each_lane([](Word a) { return a; })};
  table[SpvOpSConvert] = {each_lane([](Signed a) { return a; })};
  table[SpvOpFConvert] = {each_lane([](double a) { return a; }), "{0}"};
  table[SpvOpConvertUToF] = {each_lane([](Word a) { return static_cast<double>(a); }), "{0}"};
  table[SpvOpConvertSToF] = {each_lane([](Signed a) { return static_cast<double>(a); }), "{0}"};
  table[SpvOpQuantizeToF16] = {
      each_lane([](double a) { return decode(encode(a, float16), float16); })};
  table[SpvOpConvertFToU] = {
      .compute = each_lane([](double a, Word width) {
        return fits_unsigned(a, width) ? static_cast<Word>(a) : (a > 0 ? ~Word{0} : 0);
      }),
      .rules = {{each_lane([](double a, Word width) { return !fits_unsigned(a, width); }),
                 "uint({0}) is undefined, since {1} unsigned bits cannot hold it",
                 "Clamp it first; to wrap a negative value, go through int."}},
      .takes_width = true};
  table[SpvOpConvertFToS] = {
      .compute = each_lane([](double a, Word width) {
        if (fits_signed(a, width)) return static_cast<Word>(static_cast<Signed>(a));
        return std::isnan(a) ? 0 : low_bits(width - 1) + (a < 0 ? 1 : 0);
      }),
      .rules = {{each_lane([](double a, Word width) { return !fits_signed(a, width); }),
                 "int({0}) is undefined, since {1} signed bits cannot hold it", "Clamp it first."}},
      .takes_width = true};
}

/// Functions that are not listed take one instruction, and are not floating-point operations.
void add_efforts(CoreTable& table) {
  const auto set = [&](std::initializer_list<SpvOp> ops, const Effort& effort) {
    for (const SpvOp op : ops) table.at(op).effort = effort;
  };
  set({SpvOpFAdd, SpvOpFSub}, {.flops = 1, .instructions = 1, .is_sum = true});
  set({SpvOpFMul, SpvOpVectorTimesScalar}, {.flops = 1, .instructions = 1, .is_product = true});
  set({SpvOpFDiv}, {.flops = 1, .instructions = 2, .special = 1});
  set({SpvOpFRem, SpvOpFMod}, {.flops = 3, .instructions = 4, .special = 1});
  set({SpvOpFNegate, SpvOpSNegate}, {});
  set({SpvOpIAdd, SpvOpISub}, {.instructions = 1, .is_sum = true});
  set({SpvOpIMul}, {.instructions = 1, .is_product = true});
  set({SpvOpUDiv, SpvOpUMod, SpvOpSDiv, SpvOpSRem, SpvOpSMod}, {.instructions = 14, .special = 1});
}

}  // namespace

const ScalarFunction* core_function(SpvOp op) {
  static const CoreTable table = [] {
    CoreTable all;
    for (const auto add : {add_integer_arithmetic, add_bit_functions, add_float_arithmetic,
                           add_comparisons, add_conversions, add_efforts})
      add(all);
    return all;
  }();
  const auto found = table.find(op);
  return found == table.end() ? nullptr : &found->second;
}

}  // namespace cc::interpreter
