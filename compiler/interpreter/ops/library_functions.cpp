// GLSL's built-in functions of scalars, and where each is undefined. They are worked out in double
// precision and rounded once.

#include <spirv/unified1/GLSL.std.450.h>

#include <cmath>
#include <numbers>

#include "compiler/interpreter/ops/scalar_function.hpp"

namespace cc::interpreter {
namespace {

using LibraryTable = std::map<std::uint32_t, ScalarFunction>;

#define OF_X(expression) each_lane([](double x) { return expression; })

void add_rounding(LibraryTable& table) {
  table[GLSLstd450Round] = table[GLSLstd450RoundEven] = {OF_X(std::nearbyint(x))};
  table[GLSLstd450Trunc] = {OF_X(std::trunc(x))};
  table[GLSLstd450Floor] = {OF_X(std::floor(x))};
  table[GLSLstd450Ceil] = {OF_X(std::ceil(x))};
  table[GLSLstd450Fract] = {OF_X(x - std::floor(x))};
  table[GLSLstd450FAbs] = {OF_X(std::abs(x))};
  table[GLSLstd450FSign] = {.compute = OF_X(x == 0 ? 0.0 : std::copysign(1.0, x)), .bounds = true};
  table[GLSLstd450SAbs] = {
      each_lane([](Signed a) { return a < 0 ? 0 - static_cast<Word>(a) : static_cast<Word>(a); })};
  table[GLSLstd450SSign] = {each_lane([](Signed a) { return std::clamp<Signed>(a, -1, 1); })};
  table[GLSLstd450FindILsb] = {each_lane([](Word a) { return a == 0 ? -1 : std::countr_zero(a); })};
  table[GLSLstd450FindUMsb] = {each_lane([](Word a) { return 63 - std::countl_zero(a); })};
  table[GLSLstd450FindSMsb] = {
      each_lane([](Signed a) { return 63 - std::countl_zero(static_cast<Word>(a < 0 ? ~a : a)); })};
}

void add_angles(LibraryTable& table) {
  const auto within_one = [](const char* description) {
    return Rule{OF_X(std::abs(x) > 1), description, "Clamp the operand to the range from -1 to 1.",
                PoisonExpiry::when_tested};
  };
  table[GLSLstd450Radians] = {OF_X(x * (std::numbers::pi / 180))};
  table[GLSLstd450Degrees] = {OF_X(x * (180 / std::numbers::pi)), "degrees({0})"};
  // From here floats lie further apart than the error that Vulkan allows within one turn.
  const Caution large{OF_X(std::abs(x) > 0x1p13 && std::isfinite(x)),
                      "an angle of {0} is so large that GPUs differ on its sine and cosine. Keep "
                      "angles within a few turns, and make noise with an integer hash."};
  table[GLSLstd450Sin] = {.compute = OF_X(std::sin(x)), .caution = large};
  table[GLSLstd450Cos] = {.compute = OF_X(std::cos(x)), .caution = large};
  table[GLSLstd450Tan] = {.compute = OF_X(std::tan(x)), .formula = "tan({0})", .caution = large};
  table[GLSLstd450Asin] = {.compute = OF_X(std::asin(x)),
                           .rules = {within_one("asin({0}) is undefined")}};
  table[GLSLstd450Acos] = {.compute = OF_X(std::acos(x)),
                           .rules = {within_one("acos({0}) is undefined")}};
  table[GLSLstd450Atan] = {.compute = OF_X(std::atan(x)), .bounds = true};
  table[GLSLstd450Atan2] = {
      .compute = each_lane([](double y, double x) { return std::atan2(y, x); }),
      .rules = {{each_lane([](double y, double x) { return y == 0 && x == 0; }),
                 "atan({0}, {1}) is undefined",
                 "Handle the case where both are zero separately."}}};
  table[GLSLstd450Sinh] = {OF_X(std::sinh(x)), "sinh({0})"};
  table[GLSLstd450Cosh] = {OF_X(std::cosh(x)), "cosh({0})"};
  table[GLSLstd450Tanh] = {.compute = OF_X(std::tanh(x)), .bounds = true};
  table[GLSLstd450Asinh] = {OF_X(std::asinh(x))};
  table[GLSLstd450Acosh] = {.compute = OF_X(std::acosh(x)),
                            .rules = {{OF_X(x < 1), "acosh({0}) is undefined", "Use max(x, 1.0).",
                                       PoisonExpiry::when_tested}}};
  table[GLSLstd450Atanh] = {
      .compute = OF_X(std::atanh(x)),
      .rules = {{OF_X(std::abs(x) >= 1), "atanh({0}) is undefined",
                 "Keep the operand between -1 and 1.", PoisonExpiry::when_tested}}};
}

void add_powers(LibraryTable& table) {
  const auto above_zero = [](const char* description) {
    return Rule{OF_X(x <= 0), description, "Keep the operand above zero, as with max(x, 1e-20).",
                PoisonExpiry::when_finite};
  };
  table[GLSLstd450Pow] = {
      each_lane([](double x, double y) { return std::pow(x, y); }),
      "pow({0}, {1})",
      {{each_lane([](double x, double y) { return x < 0 || (x == 0 && y <= 0); }),
        "pow({0}, {1}) is undefined, since the base is negative, or zero with no power above zero",
        "Write a whole power as a product, or take the power of abs(x) or of max(x, 1e-20)."}}};
  table[GLSLstd450Exp] = {.compute = OF_X(std::exp(x)), .formula = "exp({0})", .saturates = true};
  table[GLSLstd450Exp2] = {
      .compute = OF_X(std::exp2(x)), .formula = "exp2({0})", .saturates = true};
  table[GLSLstd450Log] = {.compute = OF_X(std::log(x)),
                          .rules = {above_zero("log({0}) is undefined")}};
  table[GLSLstd450Log2] = {.compute = OF_X(std::log2(x)),
                           .rules = {above_zero("log2({0}) is undefined")}};
  table[GLSLstd450Sqrt] = {.compute = OF_X(std::sqrt(x)),
                           .rules = {{OF_X(x < 0), "sqrt({0}) is undefined",
                                      "Take the root of max(x, 0.0).", PoisonExpiry::when_tested}}};
  table[GLSLstd450InverseSqrt] = {.compute = OF_X(1 / std::sqrt(x)),
                                  .rules = {above_zero("inversesqrt({0}) is undefined")}};
  table[GLSLstd450Ldexp] = {each_lane([](double x, Signed power) {
                              return std::ldexp(
                                  x, static_cast<int>(std::clamp<Signed>(power, -9999, 9999)));
                            }),
                            "ldexp({0}, {1})"};
  table[GLSLstd450Fma] = {each_lane([](double a, double b, double c) { return std::fma(a, b, c); }),
                          "fma({0}, {1}, {2})"};
}

#undef OF_X

/// A NaN gives way to a number, as it does on GPUs.
template <typename Type>
Type lesser(Type a, Type b) {
  if constexpr (std::is_same_v<Type, double>) {
    if (std::isnan(a)) return b;
  }
  return b < a ? b : a;
}

template <typename Type>
Type greater(Type a, Type b) {
  if constexpr (std::is_same_v<Type, double>) {
    if (std::isnan(a)) return b;
  }
  return b > a ? b : a;
}

template <typename Type>
void add_bounds(LibraryTable& table, GLSLstd450 min, GLSLstd450 max, GLSLstd450 clamp) {
  table[min] = {.compute = each_lane([](Type a, Type b) { return lesser(a, b); }), .bounds = true};
  table[max] = {.compute = each_lane([](Type a, Type b) { return greater(a, b); }), .bounds = true};
  table[clamp] = {
      .compute =
          each_lane([](Type x, Type low, Type high) { return lesser(greater(x, low), high); }),
      .rules = {{each_lane([](Type, Type low, Type high) { return low > high; }),
                 "clamp({0}, {1}, {2}) is undefined, since its lower bound is above its upper",
                 "Put the bounds in order, or write the min and the max that you mean."}},
      .bounds = true};
}

void add_blends(LibraryTable& table) {
  add_bounds<Word>(table, GLSLstd450UMin, GLSLstd450UMax, GLSLstd450UClamp);
  add_bounds<Signed>(table, GLSLstd450SMin, GLSLstd450SMax, GLSLstd450SClamp);
  add_bounds<double>(table, GLSLstd450FMin, GLSLstd450FMax, GLSLstd450FClamp);
  add_bounds<double>(table, GLSLstd450NMin, GLSLstd450NMax, GLSLstd450NClamp);
  table[GLSLstd450FMix] = {
      each_lane([](double x, double y, double share) { return (x * (1 - share)) + (y * share); }),
      "mix({0}, {1}, {2})"};
  table[GLSLstd450Step] = {
      .compute = each_lane([](double edge, double x) { return x < edge ? 0.0 : 1.0; }),
      .bounds = true};
  table[GLSLstd450SmoothStep] = {
      .compute = each_lane([](double low, double high, double x) {
        const double t = lesser(greater((x - low) / (high - low), 0.0), 1.0);
        return t * t * (3 - (2 * t));
      }),
      .rules = {{each_lane([](double low, double high) { return low >= high; }),
                 "smoothstep({0}, {1}, {2}) is undefined, since its first edge is not below its "
                 "second",
                 "For a falling curve, write 1.0 - smoothstep(low, high, x)."}},
      .bounds = true};
}

/// After Vulkan's table of precisions, with typical operands where a bound follows from those.
void add_error_bounds(LibraryTable& table) {
  const auto set = [&](std::initializer_list<std::uint32_t> functions, const ErrorBound& bound) {
    for (const std::uint32_t function : functions) table.at(function).error = bound;
  };
  set({GLSLstd450Sin, GLSLstd450Cos}, {.ulps = 1, .absolute = 0x1p-11});
  set({GLSLstd450Tan, GLSLstd450Asin, GLSLstd450Acos, GLSLstd450Atan, GLSLstd450Atan2},
      {.ulps = 4096, .absolute = 0x1p-14});
  set({GLSLstd450Exp, GLSLstd450Exp2, GLSLstd450Pow}, {.ulps = 64});
  set({GLSLstd450Log, GLSLstd450Log2, GLSLstd450Sinh, GLSLstd450Cosh, GLSLstd450Tanh,
       GLSLstd450Asinh, GLSLstd450Acosh, GLSLstd450Atanh},
      {.ulps = 16, .absolute = 0x1p-21});
  set({GLSLstd450Sqrt, GLSLstd450InverseSqrt, GLSLstd450SmoothStep}, {.ulps = 5});
  // round() may take a half either way.
  set({GLSLstd450Round}, {.ulps = 1, .moves_operand = true});
}

/// Functions that are not listed take one instruction, and are not floating-point operations.
void add_efforts(LibraryTable& table) {
  const auto set = [&](std::initializer_list<std::uint32_t> functions, const Effort& effort) {
    for (const std::uint32_t function : functions) table.at(function).effort = effort;
  };
  set({GLSLstd450FAbs}, {});
  set({GLSLstd450Fma}, {.flops = 2, .instructions = 1});
  set({GLSLstd450Radians, GLSLstd450Degrees, GLSLstd450Fract}, {.flops = 1, .instructions = 1});
  set({GLSLstd450FMix}, {.flops = 3, .instructions = 2});
  set({GLSLstd450SmoothStep}, {.flops = 7, .instructions = 6});
  set({GLSLstd450Exp2, GLSLstd450Log2, GLSLstd450Sqrt, GLSLstd450InverseSqrt},
      {.flops = 1, .instructions = 1, .special = 1});
  set({GLSLstd450Exp, GLSLstd450Log, GLSLstd450Sin, GLSLstd450Cos},
      {.flops = 1, .instructions = 2, .special = 1});
  set({GLSLstd450Pow, GLSLstd450Tan, GLSLstd450Sinh, GLSLstd450Cosh, GLSLstd450Tanh,
       GLSLstd450Asinh, GLSLstd450Acosh, GLSLstd450Atanh},
      {.flops = 1, .instructions = 4, .special = 2});
  set({GLSLstd450Asin, GLSLstd450Acos, GLSLstd450Atan, GLSLstd450Atan2},
      {.flops = 1, .instructions = 14, .special = 1});
}

}  // namespace

const ScalarFunction* library_function(std::uint32_t glsl_std_450) {
  static const LibraryTable table = [] {
    LibraryTable all;
    for (const auto add :
         {add_rounding, add_angles, add_powers, add_blends, add_error_bounds, add_efforts})
      add(all);
    return all;
  }();
  const auto found = table.find(glsl_std_450);
  return found == table.end() ? nullptr : &found->second;
}

}  // namespace cc::interpreter
