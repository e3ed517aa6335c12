// GLSL.std.450, apart from its geometric and matrix functions.

#include <spirv/unified1/GLSL.std.450.h>

#include "compiler/translate/families.hpp"

namespace cc::translate {
namespace {

// Drivers round halves to even in round() too.
const std::map<std::uint32_t, std::string_view> function_patterns = {
    {GLSLstd450Round, "rint($0)"},
    {GLSLstd450RoundEven, "rint($0)"},
    {GLSLstd450Trunc, "trunc($0)"},
    {GLSLstd450Floor, "floor($0)"},
    {GLSLstd450Ceil, "ceil($0)"},
    {GLSLstd450Fract, "$0 - floor($0)"},
    {GLSLstd450FAbs, "fabs($0)"},
    {GLSLstd450SAbs, "#0 < 0 ? -$0 : $0"},
    {GLSLstd450FSign, "($0 > 0) - ($0 < 0)"},
    {GLSLstd450SSign, "(#0 > 0) - (#0 < 0)"},
    {GLSLstd450Radians, "$0 * 0.017453292f"},
    {GLSLstd450Degrees, "$0 * 57.29578f"},
    {GLSLstd450Asin, "asin($0)"},
    {GLSLstd450Acos, "acos($0)"},
    {GLSLstd450Atan, "atan($0)"},
    {GLSLstd450Atan2, "atan2($0, $1)"},
    {GLSLstd450Sinh, "sinh($0)"},
    {GLSLstd450Cosh, "cosh($0)"},
    {GLSLstd450Tanh, "tanh($0)"},
    {GLSLstd450Asinh, "asinh($0)"},
    {GLSLstd450Acosh, "acosh($0)"},
    {GLSLstd450Atanh, "atanh($0)"},
    {GLSLstd450Sqrt, "sqrt($0)"},
    {GLSLstd450InverseSqrt, "rsqrt($0)"},
    {GLSLstd450FMin, "fmin($0, $1)"},
    {GLSLstd450NMin, "fmin($0, $1)"},
    {GLSLstd450UMin, "min($0, $1)"},
    {GLSLstd450SMin, "min(#0, #1)"},
    {GLSLstd450FMax, "fmax($0, $1)"},
    {GLSLstd450NMax, "fmax($0, $1)"},
    {GLSLstd450UMax, "max($0, $1)"},
    {GLSLstd450SMax, "max(#0, #1)"},
    {GLSLstd450FClamp, "fmin(fmax($0, $1), $2)"},
    {GLSLstd450NClamp, "fmin(fmax($0, $1), $2)"},
    {GLSLstd450UClamp, "min(max($0, $1), $2)"},
    {GLSLstd450SClamp, "min(max(#0, #1), #2)"},
    {GLSLstd450FMix, "$0 * (1 - $2) + $1 * $2"},
    {GLSLstd450Step, "step($0, $1)"},
    {GLSLstd450SmoothStep, "smoothstep($0, $1, $2)"},
    {GLSLstd450Fma, "fma($0, $1, $2)"},
    {GLSLstd450Ldexp, "ldexp($0, #1)"},
    {GLSLstd450FindILsb, "$0 == 0 ? -1 : (int)popcount(~$0 & ($0 - 1))"},
    {GLSLstd450FindUMsb, "(int)sizeof($0) * 8 - 1 - (int)clz($0)"},
    {GLSLstd450FindSMsb, "(int)sizeof($0) * 8 - 1 - (int)clz(#0 < 0 ? ~$0 : $0)"},
};

/// Those whose patterns mean the same for whole vectors of floats.
constexpr std::array vector_functions = {GLSLstd450Trunc, GLSLstd450Floor,     GLSLstd450Ceil,
                                         GLSLstd450Fract, GLSLstd450FAbs,      GLSLstd450FMin,
                                         GLSLstd450FMax,  GLSLstd450FClamp,    GLSLstd450FMix,
                                         GLSLstd450Step,  GLSLstd450SmoothStep};

/// GLSL promises less accuracy than OpenCL's plain forms work to give.
const std::map<std::uint32_t, std::string_view> native_patterns = {
    {GLSLstd450Sin, "native_sin($0)"},   {GLSLstd450Cos, "native_cos($0)"},
    {GLSLstd450Tan, "native_tan($0)"},   {GLSLstd450Exp, "native_exp($0)"},
    {GLSLstd450Exp2, "native_exp2($0)"}, {GLSLstd450Log, "native_log($0)"},
    {GLSLstd450Log2, "native_log2($0)"}, {GLSLstd450Pow, "native_powr($0, $1)"},
    {GLSLstd450Sqrt, "native_sqrt($0)"}, {GLSLstd450InverseSqrt, "native_rsqrt($0)"},
};

/// These take one operand whole.
const std::map<std::uint32_t, std::string_view> packings = {
    {GLSLstd450PackSnorm4x8, "as_uint(convert_char4_rte(clamp({}, -1.0f, 1.0f) * 127.0f))"},
    {GLSLstd450PackUnorm4x8, "as_uint(convert_uchar4_rte(clamp({}, 0.0f, 1.0f) * 255.0f))"},
    {GLSLstd450PackSnorm2x16, "as_uint(convert_short2_rte(clamp({}, -1.0f, 1.0f) * 32767.0f))"},
    {GLSLstd450PackUnorm2x16, "as_uint(convert_ushort2_rte(clamp({}, 0.0f, 1.0f) * 65535.0f))"},
    {GLSLstd450UnpackSnorm4x8, "fmax(convert_float4(as_char4({})) / 127.0f, -1.0f)"},
    {GLSLstd450UnpackUnorm4x8, "convert_float4(as_uchar4({})) / 255.0f"},
    {GLSLstd450UnpackSnorm2x16, "fmax(convert_float2(as_short2({})) / 32767.0f, -1.0f)"},
    {GLSLstd450UnpackUnorm2x16, "convert_float2(as_ushort2({})) / 65535.0f"},
    {GLSLstd450PackHalf2x16, "pack_halves({})"},
    {GLSLstd450UnpackHalf2x16, "unpack_halves({})"},
    {GLSLstd450PackDouble2x32, "as_double({})"},
    {GLSLstd450UnpackDouble2x32, "as_uint2({})"},
};

/// modf and frexp, whose second result goes through a pointer or into a struct.
void split_number(Writer& out, const Instruction& instruction) {
  const Module& module = out.module();
  const Id number = instruction[2];
  const Id type = module.def(number).type;
  const bool through_pointer = instruction.operands.size() > 3;
  const Id second_type =
      through_pointer ? out.pointer(instruction[3]).type : module.part_type(instruction.type, 1);
  const std::string first = out.result(instruction) + (through_pointer ? "" : ".m0");
  const std::string second = out.temporary(out.type(second_type), "");
  if (instruction[1] == GLSLstd450Modf || instruction[1] == GLSLstd450ModfStruct) {
    out.statement("{} = {}; {} = {};", first, out.expand("$0 - trunc($0)", type, {number}), second,
                  out.expand("trunc($0)", type, {number}));
  } else {
    const std::string exponent = out.temporary("int", "");
    for (std::uint32_t i = 0; i < out.width(type); ++i) {
      out.statement("{} = frexp({}, &{}); {} = {};", out.part(first, type, i),
                    out.component(number, i), exponent, out.part(second, second_type, i), exponent);
    }
  }
  if (through_pointer) {
    store(out, out.pointer(instruction[3]), second);
  } else {
    out.statement("{}.m1 = {};", out.result(instruction), second);
  }
}

void half_fma(Writer& out, const Instruction& instruction) {
  const std::uint32_t width = out.width(instruction.type);
  const std::string_view idiom = out.target().idioms.half_pair_fma;
  if (idiom.empty()) {
    out.assign(instruction, fmt::format("fma({}, {}, {})", out.value(instruction[2]),
                                        out.value(instruction[3]), out.value(instruction[4])));
    return;
  }
  Texts parts;
  for (std::uint32_t i = 0; i < width; i += 2) {
    const Texts pairs = generate(3, [&](std::uint32_t operand) {
      const Id value = instruction[2 + operand];
      const std::string pair = fmt::format("(half2)({}, {})", out.component(value, i),
                                           out.component(value, std::min(i + 1, width - 1)));
      return reinterpreted(pair, "half2", "uint");
    });
    const std::string packed = out.temporary("uint", "");
    out.statement(
        "{}", fmt::format(fmt::runtime(idiom), fmt::arg("result", packed), fmt::arg("a", pairs[0]),
                          fmt::arg("b", pairs[1]), fmt::arg("c", pairs[2])));
    parts.insert(parts.end(), {reinterpreted(packed, "uint", "half2") + ".s0",
                               reinterpreted(packed, "uint", "half2") + ".s1"});
  }
  out.assign(instruction, out.build(instruction.type, [&](std::uint32_t i) { return parts[i]; }));
}

/// GLSL compilers multiply for pow(x, 2.0), and shaders rely on that for negative x.
bool is_square(Writer& out, const Instruction& instruction) {
  if (instruction[1] != GLSLstd450Pow) return false;
  const Texts exponents = out.components(instruction[3]);
  return exponents == Texts(exponents.size(), "2.0f");
}

}  // namespace

bool library_functions(Writer& out, const Instruction& instruction) {
  if (instruction.op != SpvOpExtInst) return false;
  const std::uint32_t function = instruction[1];
  const std::vector<Id> operands(instruction.operands.begin() + 2, instruction.operands.end());
  const Scalar scalar = out.module().scalar(instruction.type);
  if (function == GLSLstd450Modf || function == GLSLstd450ModfStruct ||
      function == GLSLstd450Frexp || function == GLSLstd450FrexpStruct) {
    split_number(out, instruction);
  } else if (function == GLSLstd450Fma && scalar.bits == 16) {
    half_fma(out, instruction);
  } else if (is_square(out, instruction)) {
    out.assign(instruction, out.expand("$0 * $0", instruction.type, operands));
  } else if (packings.contains(function)) {
    if (function == GLSLstd450PackHalf2x16 || function == GLSLstd450UnpackHalf2x16)
      out.include("bits.cl");
    out.assign(instruction,
               fmt::format(fmt::runtime(packings.at(function)), out.value(operands[0])));
  } else if (native_patterns.contains(function) && scalar.bits <= 32) {
    out.assign(instruction, out.expand(native_patterns.at(function), instruction.type, operands));
  } else if (scalar == float32 && std::ranges::count(vector_functions, function) != 0) {
    out.assign(instruction, out.expand_whole(function_patterns.at(function), operands));
  } else if (function_patterns.contains(function)) {
    out.assign(instruction, out.expand(function_patterns.at(function), instruction.type, operands));
  } else {
    return false;
  }
  return true;
}

}  // namespace cc::translate
