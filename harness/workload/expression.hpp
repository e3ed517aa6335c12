// The arithmetic that a workload file may use in place of a number, such as "side^2". muparser
// evaluates it.
#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <string_view>

#include "support/diagnostic.hpp"

namespace cc {

using Params = std::map<std::string, double>;

class Formula;

/// A number, or arithmetic over parameters, with the line that errors about it cite.
struct Expr {
  std::string text;
  SourceLocation where;
  bool is_literal = false;  ///< The file has it as a number rather than as a string.
  mutable std::shared_ptr<Formula> parsed;  ///< Kept for the repeats that evaluate it again.

  bool operator==(const Expr& other) const {
    return text == other.text && is_literal == other.is_literal;
  }
};

inline Expr literal(std::string number) { return {.text = std::move(number), .is_literal = true}; }

/// Throws InputError for a name that is not among them.
double value_of(const Params& params, const std::string& name);

/// Above this, doubles skip whole numbers.
inline constexpr std::size_t largest_count = std::size_t{1} << 53U;

/// Throws InputError for bad syntax, an unknown name or a result that is not finite.
double evaluate(const Expr& expr, const Params& params);

/// An expression of `index` and `random`, made ready to be evaluated for every element of a
/// resource. It may name parameters too.
using ElementFunction = std::function<double(double index, double random)>;

/// It and its result throw as evaluate() does.
ElementFunction element_function(const Expr& expr, Params params);

/// Also throws unless the result is a whole number from `least` to `most`.
std::size_t evaluate_count(const Expr& expr, const Params& params, std::string_view what,
                           std::size_t least = 1, std::size_t most = largest_count);

/// Whether it holds a float number, such as 2.0, or one of the names `floats`, outside floor, ceil
/// and conditions.
bool is_float(const Expr& expr, const std::set<std::string>& floats);

bool is_identifier(std::string_view name);

/// An identifier, with or without a list of parameters: "F(x, y)".
bool is_macro_name(const std::string& name);

}  // namespace cc
