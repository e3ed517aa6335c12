// Arithmetic in the interpreter. Each function of scalars is written once, as a lambda, and is
// applied to all active invocations. The lambda's parameters say how to read the bits: `double` for
// a float of any width, and `Signed` or `Word` for integers. Its rules say for which operands GLSL
// leaves the result undefined.
#pragma once

#include <bit>

#include "compiler/interpreter/ops/builder.hpp"

namespace cc::interpreter {

using Signed = std::int64_t;

struct Rows {
  Word* out = nullptr;
  std::array<const Word*, 5> in = {};
  Scalar out_type;
  std::array<Scalar, 5> in_types = {};
  bool single = false;  ///< Every real among them has 32 bits.
};

using RowFunction = void (*)(const Lanes&, const Rows&);

/// Operands for which GLSL leaves the result undefined.
struct Rule {
  RowFunction holds = nullptr;
  const char* description = "";  ///< A format, with the operands as its arguments.
  const char* fix = "";
  PoisonExpiry expiry = PoisonExpiry::never;
};

/// Operands of 32 bits for which the result is defined, but GPUs are known to differ on it.
struct Caution {
  RowFunction holds = nullptr;
  const char* description = "";  ///< Sentences, as a format with the operands as its arguments.
};

struct ScalarFunction {
  RowFunction compute = nullptr;
  /// For a result that may overflow: a format, with the operands as its arguments.
  const char* formula = nullptr;
  std::vector<Rule> rules;
  Caution caution;
  /// An operand with these bits, as far as its type has them, settles the result alone.
  std::optional<Word> absorbing;
  /// For a function that GPUs approximate. One with only a `formula` is correctly rounded.
  std::optional<ErrorBound> error;
  bool takes_width = false;             ///< The bits of the result are one more operand.
  bool overwrites = false;              ///< It may be setting its first operand, piece by piece.
  bool bounds = false;                  ///< It treats all large values alike.
  bool tests = false;                   ///< isnan or isinf.
  Effort effort = {.instructions = 1};  ///< With operands of 32 bits.
  bool saturates = false;  ///< Where it overflows, an infinity serves as well as the true value.
};

namespace detail {

template <typename Type, bool single>
Type argument(Word bits, Scalar type) {
  if constexpr (std::is_same_v<Type, Signed>) {
    return signed_value(bits, type);
  } else if constexpr (std::is_same_v<Type, Word>) {
    return bits;
  } else if constexpr (single) {
    return std::bit_cast<float>(static_cast<std::uint32_t>(bits));
  } else {
    return decode(bits, type);
  }
}

template <bool single, typename Type>
Word result(Type value, Scalar type) {
  if constexpr (!std::is_same_v<Type, double>) {
    return static_cast<Word>(value) & (~Word{0} >> (64U - type.bits));
  } else if constexpr (single) {
    return std::bit_cast<std::uint32_t>(static_cast<float>(value));
  } else {
    return encode(value, type);
  }
}

template <typename Lambda, typename Result, typename... Types, std::size_t... i>
RowFunction over_rows(Result (* /*signature*/)(Types...), std::index_sequence<i...> /*places*/) {
  return [](const Lanes& lanes, const Rows& given) {
    const Rows rows = given;
    if constexpr (std::is_same_v<Result, double> || (std::is_same_v<Types, double> || ...)) {
      if (!rows.single) {
        for (const Lane lane : lanes.list)
          rows.out[lane] =
              result<false>(Lambda{}(argument<Types, false>(rows.in[i][lane], rows.in_types[i])...),
                            rows.out_type);
        return;
      }
    }
    lanes.each([&](std::size_t lane) {
      rows.out[lane] = result<true>(Lambda{}(argument<Types, true>(std::get<i>(rows.in)[lane],
                                                                   std::get<i>(rows.in_types))...),
                                    rows.out_type);
    });
  };
}

template <typename Result, typename... Types>
std::index_sequence_for<Types...> places_of(Result (* /*signature*/)(Types...)) {
  return {};
}

}  // namespace detail

template <typename Lambda>
RowFunction each_lane(Lambda lambda) {
  return detail::over_rows<Lambda>(+lambda, detail::places_of(+lambda));
}

/// Null if the instruction is not such a function.
const ScalarFunction* core_function(SpvOp op);
const ScalarFunction* library_function(std::uint32_t glsl_std_450);

/// Emits it, with its checks.
Number apply(Builder& out, const ScalarFunction& function, Scalar type, Value operands);

/// The result has the first operand's type.
Number apply(Builder& out, SpvOp op, const Value& operands);
Number apply(Builder& out, std::uint32_t glsl_std_450, const Value& operands);

/// Applies it to each component; a scalar operand stands for all of them.
void apply_by_component(Builder& out, const ScalarFunction& function,
                        const Instruction& instruction, std::span<const Id> operands);

/// One result of two operands, with no checks.
Word evaluate(const ScalarFunction& function, Scalar type, Word first, Word second);

/// Only what is chosen counts as used.
Number select(Builder& out, Number condition, Number if_true, Number if_false);

}  // namespace cc::interpreter
