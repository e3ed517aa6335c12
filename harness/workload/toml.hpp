// A thin layer over toml++. It keeps the file's order and each value's line, so that an error can
// name the place and the expected type.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "harness/workload/expression.hpp"
#include "support/spelling.hpp"

namespace cc {

/// A TOML value that knows its place. Every accessor throws InputError with the file and line.
struct Toml {
  enum class Kind : std::uint8_t { number, boolean, string, array, table, other };

  Kind kind = Kind::other;
  std::string key;
  SourceLocation where;
  std::string value;           ///< Of a number, a string or a boolean ("1" or "0").
  std::vector<Toml> children;  ///< In the file's order.

  [[noreturn]] void refuse(std::string_view expected) const;

  /// Null if the table lacks the key.
  const Toml* find(std::string_view name) const;
  const Toml& at(std::string_view name) const;
  const std::vector<Toml>& entries() const;
  /// The entries of a table in this one; none if it is absent.
  const std::vector<Toml>& entries(std::string_view name) const;
  /// An array's items, or this value alone.
  std::vector<Toml> items() const;
  /// Refuses a table with any other key.
  void allow(const std::vector<std::string>& keys) const;

  const std::string& text() const;
  bool flag() const;
  Expr expr() const;
  std::vector<Expr> exprs() const;
  double number() const { return evaluate(expr(), {}); }
  /// The place of the string among `choices`.
  std::size_t choice(const std::vector<std::string>& choices) const;
  template <Spelled Enum>
  Enum choice() const {
    return static_cast<Enum>(choice(names_of<Enum>()));
  }
};

Toml parse_toml(const std::string& text, const std::string& file);

/// A number as a TOML value that is not an integer.
std::string toml_float(double number);

/// A string as a TOML value.
std::string toml_string(const std::string& text);

}  // namespace cc
