// Converts enums to and from the words that files and the command line use. Such an enum has a
// function `spellings(Enum)` beside it, which gives its words in the order of its values.
#pragma once

#include <algorithm>
#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace cc {

template <typename Enum>
concept Spelled = std::is_enum_v<Enum> && requires(Enum value) { spellings(value); };

template <Spelled Enum>
std::string name_of(Enum value) {
  return spellings(value).at(static_cast<std::size_t>(value));
}

/// Empty for no value.
template <Spelled Enum>
std::string name_of(const std::optional<Enum>& value) {
  return value ? name_of(*value) : "";
}

template <Spelled Enum>
std::vector<std::string> names_of() {
  const auto words = spellings(Enum{});
  return {words.begin(), words.end()};
}

template <Spelled Enum>
std::optional<Enum> value_named(std::string_view word) {
  const auto words = spellings(Enum{});
  const auto found = std::ranges::find(words, word);
  if (found == words.end()) return std::nullopt;
  return static_cast<Enum>(found - words.begin());
}

}  // namespace cc
