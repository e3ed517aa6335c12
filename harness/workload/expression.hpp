#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <string_view>

namespace cc {

using Params = std::map<std::string, double>;

/// A number, or arithmetic over parameters, with the "file:line" that errors about it cite.
struct Expr {
  std::string text;
  std::string where;
};

/// Above this, doubles skip whole numbers.
inline constexpr std::size_t largest_count = std::size_t{1} << 53U;

/// Throws InputError for bad syntax, an unknown name or a result that is not finite.
double evaluate(const Expr& expr, const Params& params);

/// Also throws unless the result is a whole number from `least` to `most`.
std::size_t evaluate_count(const Expr& expr, const Params& params, std::string_view what,
                           std::size_t least = 1, std::size_t most = largest_count);

bool is_identifier(std::string_view name);

}  // namespace cc
