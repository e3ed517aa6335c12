#include "compiler/front/dialect.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "compiler/glsl/text_edits.hpp"

namespace cc {
namespace {

using glsl::TextEdits;
using glsl::Token;
using glsl::Tokens;

/// The offset of the first line at which a declaration may go: after the last `#extension`, and
/// outside any `#if`.
std::size_t first_declaration_offset(std::string_view text, Tokens tokens) {
  std::size_t offset = 0;
  bool is_pending = false;
  for (const Token& token : tokens) {
    is_pending = is_pending || token.directive == "extension";
    if (!is_pending || token.branch != 0) continue;
    offset = glsl::next_line(text, token.at);
    is_pending = false;
  }
  return offset;
}

void use_standard_layouts(TextEdits& edits, Tokens tokens, const Unit& unit, BufferLayout buffers) {
  for (const Tokens qualifier : glsl::layout_qualifiers(tokens)) {
    if (qualifier.front() == "shared" || qualifier.front() == "packed")
      edits.replace(qualifier.front(), "std140");
  }
  const std::size_t offset = first_declaration_offset(unit.body, tokens);
  const auto lines_before = std::ranges::count(edits.text().substr(0, offset), '\n');
  edits.insert(offset, fmt::format("layout(std140) uniform; layout({}) buffer;\n#line {}\n",
                                   name_of(buffers), unit.first_line + lines_before));
}

/// If `uniform TYPE NAME[` starts at that token, returns the index of its bracket.
std::optional<std::size_t> uniform_array_at(Tokens tokens, std::size_t at) {
  if (tokens[at] != "uniform") return std::nullopt;
  const std::size_t bracket = glsl::skip_words(tokens, at);
  return glsl::match_at(tokens, bracket, {"["}) ? std::optional(bracket) : std::nullopt;
}

bool is_declared_again(Tokens later, std::string_view name) {
  for (std::size_t at = 0; at < later.size(); ++at) {
    if (const auto bracket = uniform_array_at(later, at); bracket && later[*bracket - 1] == name)
      return true;
  }
  return false;
}

/// Counts the items of an initialiser such as `float[](1, 2)`, which starts at that token.
std::optional<std::size_t> initialiser_length(Tokens tokens, std::size_t at) {
  while (at < tokens.size() && (tokens[at].is_word() || tokens[at] == "[" || tokens[at] == "]"))
    ++at;
  if (at == tokens.size() || (tokens[at] != "(" && tokens[at] != "{")) return std::nullopt;
  return glsl::split_at_commas(glsl::inside_brackets(tokens, at)).size();
}

/// Drops the first of `uniform float w[]; uniform float w[3];`, and writes out the length that an
/// initialiser gives.
void size_uniform_arrays(TextEdits& edits, Tokens tokens) {
  for (std::size_t at = 0; at < tokens.size(); ++at) {
    const auto bracket = uniform_array_at(tokens, at);
    if (!bracket || !glsl::match_at(tokens, *bracket, {"[", "]"})) continue;
    const std::size_t next = glsl::skip_words(tokens, *bracket + 2);
    if (glsl::match_at(tokens, *bracket + 2, {";"})) {
      if (is_declared_again(tokens.subspan(next), tokens[*bracket - 1].text))
        edits.blank(tokens.subspan(at, next + 1 - at));
    } else if (glsl::match_at(tokens, next, {"="})) {
      if (const auto length = initialiser_length(tokens, next + 1))
        edits.insert(tokens[*bracket].end(), std::to_string(*length));
    }
  }
}

std::string adapted_body(const Unit& unit, const Dialect& dialect, BufferLayout buffers) {
  const std::vector<Token> tokens = unit.tokens();
  TextEdits edits(unit.body);
  for (std::size_t at = 0; at < tokens.size(); ++at) {
    if (glsl::match_at(tokens, at, {"#", "extension", glsl::any_word}))
      edits.replace(tokens[at + 2], dialect.extension(std::string(tokens[at + 2].text)));
  }
  if (dialect.sized_uniforms) size_uniform_arrays(edits, tokens);
  if (dialect.standard_layouts) use_standard_layouts(edits, tokens, unit, buffers);
  return edits.applied();
}

}  // namespace

std::vector<std::string> render(const Source& source, const Dialect& dialect) {
  std::vector<std::string> texts;
  for (const Unit& unit : source.units) {
    std::string text =
        unit.es ? fmt::format("#version {} es\n", unit.version)
                : fmt::format("#version {} core\n",
                              std::clamp(unit.version, dialect.min_version, dialect.max_version));
    if (!dialect.has_versions) text.clear();
    for (const std::string& name : source.extensions)
      text += fmt::format("#extension {} : enable\n", name);
    text += dialect.preamble;
    for (const auto& [name, value] : source.defines)
      text += fmt::format("#define {} {}\n", name, value);
    texts.push_back(fmt::format("{}#line {}\n{}", text, unit.first_line,
                                adapted_body(unit, dialect, source.buffer_layout)));
  }
  return texts;
}

}  // namespace cc
