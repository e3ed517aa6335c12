#include "harness/workload/toml.hpp"

// Where toml++ is a header alone, it would assert on some bad input before it reports the error.
#define TOML_ASSERT(condition) static_assert(true)

#include <fmt/format.h>
#include <toml++/toml.h>

#include <algorithm>
#include <sstream>

#include "support/error.hpp"
#include "support/text.hpp"

namespace cc {
namespace {

using Kind = Toml::Kind;

Toml convert(const toml::node& node, std::string_view key, const std::string& file) {
  Toml value{.key = std::string(key),
             .where = {.file = file, .line = std::max(1U, node.source().begin.line)}};
  if (const auto* table = node.as_table()) {
    value.kind = Kind::table;
    std::vector<std::pair<std::string_view, const toml::node*>> entries;
    for (const auto& [name, child] : *table) entries.emplace_back(name.str(), &child);
    std::ranges::stable_sort(entries, [](const auto& a, const auto& b) {
      return a.second->source().begin < b.second->source().begin;
    });
    for (const auto& [name, child] : entries) value.children.push_back(convert(*child, name, file));
  } else if (const auto* array = node.as_array()) {
    value.kind = Kind::array;
    for (const toml::node& child : *array) value.children.push_back(convert(child, key, file));
  } else if (const auto* text = node.as_string()) {
    value.kind = Kind::string;
    value.value = text->get();
  } else if (const auto* flag = node.as_boolean()) {
    value.kind = Kind::boolean;
    value.value = flag->get() ? "1" : "0";
  } else if (const auto* integer = node.as_integer()) {
    value.kind = Kind::number;
    value.value = std::to_string(integer->get());
  } else if (const auto* floating = node.as_floating_point()) {
    value.kind = Kind::number;
    value.value = toml_float(floating->get());
  }
  return value;
}

}  // namespace

void Toml::refuse(std::string_view expected) const {
  throw InputError("{}: '{}' must be {}", where, key, expected);
}

const std::vector<Toml>& Toml::entries() const {
  if (kind != Kind::table) refuse("a table");
  return children;
}

const std::vector<Toml>& Toml::entries(std::string_view name) const {
  static const std::vector<Toml> none;
  const Toml* table = find(name);
  return table == nullptr ? none : table->entries();
}

const Toml* Toml::find(std::string_view name) const {
  const auto found = std::ranges::find(entries(), name, &Toml::key);
  return found == children.end() ? nullptr : &*found;
}

const Toml& Toml::at(std::string_view name) const {
  const Toml* found = find(name);
  if (found == nullptr) throw InputError("{}: the key '{}' is missing", where, name);
  return *found;
}

std::vector<Toml> Toml::items() const {
  if (kind != Kind::array) return {*this};
  if (children.empty()) refuse("a list that is not empty");
  return children;
}

void Toml::allow(const std::vector<std::string>& keys) const {
  for (const Toml& entry : entries()) {
    if (std::ranges::count(keys, entry.key) != 0) continue;
    const std::string hint = did_you_mean(entry.key, keys);
    throw InputError(
        "{}: unknown key '{}'{}", entry.where, entry.key,
        hint.empty() ? fmt::format("; the keys here are {}", fmt::join(keys, ", ")) : hint);
  }
}

const std::string& Toml::text() const {
  if (kind != Kind::string) refuse("a string");
  return value;
}

bool Toml::flag() const {
  if (kind != Kind::boolean) refuse("true or false");
  return value == "1";
}

Expr Toml::expr() const {
  if (kind != Kind::number && kind != Kind::string && kind != Kind::boolean)
    refuse("a number or an expression");
  return {.text = value, .where = where, .is_literal = kind != Kind::string};
}

std::vector<Expr> Toml::exprs() const {
  std::vector<Expr> list;
  for (const Toml& item : items()) list.push_back(item.expr());
  return list;
}

std::size_t Toml::choice(const std::vector<std::string>& choices) const {
  const auto found = std::ranges::find(choices, text());
  if (found == choices.end())
    refuse(fmt::format("one of {}, not '{}'{}", fmt::join(choices, ", "), value,
                       did_you_mean(value, choices)));
  return static_cast<std::size_t>(found - choices.begin());
}

Toml parse_toml(const std::string& text, const std::string& file) {
  try {
    return convert(toml::parse(text), "", file);
  } catch (const toml::parse_error& error) {
    throw InputError("{}:{}: {}", file, error.source().begin.line, error.description());
  }
}

std::string toml_float(double number) {
  // fmt's own way to keep the point gives "2." and "1.e-06", which TOML refuses.
  const std::string digits = fmt::format("{}", number);
  return digits.find_first_of(".en") == std::string::npos ? digits + ".0" : digits;
}

std::string toml_string(const std::string& text) {
  std::ostringstream out;
  out << toml::toml_formatter(toml::value<std::string>(text),
                              toml::format_flags::allow_unicode_strings);
  return out.str();
}

}  // namespace cc
