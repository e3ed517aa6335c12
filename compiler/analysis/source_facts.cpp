#include "compiler/analysis/source_facts.hpp"

#include <algorithm>

namespace cc {
namespace {

bool is_integer_type(std::string_view word) {
  return word == "int" || word == "uint" || word.starts_with("ivec") || word.starts_with("uvec");
}

/// Whether the statement is a declaration that gives that name no initialiser.
bool declares_unset(glsl::Tokens statement, std::string_view name) {
  const std::size_t words = glsl::skip_words(statement, 0);
  if (words < 2 || statement.front() == "return") return false;
  return std::ranges::any_of(
      glsl::split_at_commas(statement.subspan(words - 1)), [&](glsl::Tokens declarator) {
        return declarator.front() == name && glsl::find(declarator, {"="}) == declarator.size();
      });
}

}  // namespace

// A module that came without source can only be taken at its word.
SourceFacts::SourceFacts(const Source& source)
    : tokens_(source.tokens()), has_low_floats_(source.units.empty()) {
  for (std::size_t at = 0; at < tokens_.size(); ++at) {
    const std::string_view word = tokens_[at].text;
    if (word == "mediump" || word == "lowp") {
      has_low_floats_ = true;
      has_low_integers_ |= at + 1 < tokens_.size() && is_integer_type(tokens_[at + 1].text);
    }
    // HLSL has types such as min16float and min12int.
    if (word.starts_with("min1") && word.size() > 5) {
      has_low_floats_ |= word.substr(5).starts_with("float");
      has_low_integers_ |= word.substr(5).starts_with("int") || word.substr(5).starts_with("uint");
    }
  }
}

std::optional<std::size_t> SourceFacts::line_that_tests(std::string_view flag,
                                                        std::size_t from_line) const {
  constexpr std::size_t reach = 11;
  const glsl::Tokens near = glsl::on_lines(tokens_, from_line, from_line + reach);
  const std::size_t at =
      std::min({glsl::find(near, {flag, ")"}), glsl::find(near, {flag, "?"}),
                glsl::find(near, {flag, "&", "&"}), glsl::find(near, {flag, "|", "|"})});
  return at == near.size() ? std::nullopt : std::optional(near[at].line);
}

std::size_t SourceFacts::line_of_workgroup_size() const {
  for (std::size_t at = 0; at < tokens_.size(); ++at) {
    if (tokens_[at].text.starts_with("local_size_") || is_numthreads(tokens_, at))
      return tokens_[at].line;
  }
  return 0;
}

bool SourceFacts::declares_in_loop(std::string_view name, std::size_t loop_line,
                                   std::size_t last_line) const {
  glsl::Tokens tokens = glsl::on_lines(tokens_, loop_line, last_line);
  // On the loop's own line, only what follows the last brace is surely inside the loop.
  glsl::Tokens header = glsl::on_lines(tokens, loop_line, loop_line);
  const auto brace = std::ranges::find(header.rbegin(), header.rend(), "{", &glsl::Token::text);
  if (brace != header.rend()) header = {header.begin(), brace.base()};
  tokens = tokens.subspan(header.size());
  for (std::size_t first = 0, at = 0; at < tokens.size(); ++at) {
    const glsl::Token& token = tokens[at];
    if (token == ";" && declares_unset(tokens.subspan(first, at - first), name)) return true;
    if (token == ";" || token == "{" || token == "}" || !token.directive.empty()) first = at + 1;
  }
  return false;
}

}  // namespace cc
