#include "harness/codegen/cpp_text.hpp"

#include <fmt/format.h>

#include "support/file_names.hpp"
#include "support/text.hpp"

namespace cc {
namespace {

/// C++'s keywords, and the macros in lower case that compilers and their headers define.
constexpr std::string_view reserved_words =
    " alignas alignof and and_eq asm auto bitand bitor bool break case catch char char8_t char16_t "
    "char32_t class co_await co_return co_yield compl concept const const_cast consteval constexpr "
    "constinit continue decltype default delete do double dynamic_cast else enum errno explicit "
    "export "
    "extern false far float for friend goto if inline int linux long mutable namespace near new "
    "noexcept "
    "not not_eq nullptr operator or or_eq private protected public register reinterpret_cast "
    "requires "
    "return short signed sizeof static static_assert static_cast stderr stdin stdout struct switch "
    "template this thread_local throw true try typedef typeid typename typeof union unix unsigned "
    "using "
    "virtual void volatile wchar_t while xor xor_eq ";

bool is_lower(char letter) { return letter >= 'a' && letter <= 'z'; }
bool is_upper(char letter) { return letter >= 'A' && letter <= 'Z'; }
bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }

}  // namespace

std::string Identifiers::take(const std::string& name) {
  std::string stem;
  for (const char letter : name) {
    const bool is_kept = is_lower(letter) || is_upper(letter) || is_digit(letter);
    if (!stem.empty() && (is_kept ? is_upper(letter) && is_lower(stem.back()) : stem.back() != '_'))
      stem += '_';
    if (is_kept) stem += letter;
  }
  stem = lower_case(stem);
  if (stem.ends_with('_')) stem.pop_back();
  if (stem.empty() || is_digit(stem.front())) stem.insert(0, "n");
  // Files are named after identifiers too.
  if (reserved_words.find(" " + stem + " ") != std::string_view::npos || is_device_name(stem))
    stem += "_value";
  std::string identifier = stem;
  for (int number = 2; !taken_.insert(identifier).second; ++number)
    identifier = fmt::format("{}_{}", stem, number);
  return identifier;
}

std::string type_identifier(const std::string& identifier) {
  std::string name;
  for (const std::string& word : split(identifier, '_'))
    name += (!name.empty() && is_digit(word.front()) ? "_" : "") + upper_case(word.substr(0, 1)) +
            word.substr(1);
  return name;
}

std::string cpp_string(const std::string& text) {
  std::string quoted = "\"";
  for (const unsigned char letter : text) {
    const bool is_plain =
        letter >= ' ' && letter <= '~' && letter != '"' && letter != '\\' && letter != '?';
    quoted +=
        is_plain ? std::string(1, static_cast<char>(letter)) : fmt::format("\\{:03o}", letter);
  }
  return quoted + "\"";
}

std::string cpp_comment(const std::string& text) {
  std::string line = text;
  std::ranges::replace_if(
      line,
      [](unsigned char letter) {
        return letter < ' ' || letter > '~' || letter == '\\' || letter == '?';
      },
      '_');
  return line;
}

std::string indented(const std::string& text, std::size_t spaces) {
  std::string lines;
  for (const std::string& line : split(text, '\n')) {
    if (!line.empty()) lines += std::string(spaces, ' ') + line + "\n";
  }
  return lines;
}

}  // namespace cc
