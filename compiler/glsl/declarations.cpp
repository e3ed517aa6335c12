#include "compiler/glsl/declarations.hpp"

#include <algorithm>
#include <optional>
#include <regex>
#include <set>

namespace cc::glsl {
namespace {

using DeclarationKind = ResourceDeclaration::Kind;

/// Each statement ends at a semicolon, or with a function's body.
std::vector<Tokens> statements_of(Tokens code) {
  std::vector<Tokens> statements;
  for (std::size_t first = 0, at = 0; at < code.size(); ++at) {
    const bool is_body = code[at] == "{" && at > 0 && code[at - 1] == ")";
    if (code[at] == "{") at = closing_bracket(code, at);
    if (at == code.size() || (!is_body && code[at] != ";")) continue;
    statements.push_back(code.subspan(first, at + 1 - first));
    first = at + 1;
  }
  return statements;
}

Declarator declarator_of(Tokens tokens) {
  const auto length =
      static_cast<std::size_t>(std::ranges::find(tokens, "=", &Token::text) - tokens.begin());
  return {.name = std::string(tokens.front().text),
          .variable = tokens.first(length),
          .initialiser = tokens.subspan(std::min(length + 1, tokens.size()))};
}

/// A word must be a macro for qualifiers if it precedes `uniform`, `buffer` or a block's name.
bool is_qualifier_macro(Tokens rest, bool is_resource) {
  if (is_resource) return rest.size() > 2 && rest[0] != "struct" && rest[2] == "{";
  const auto end = std::ranges::find_if(rest, [](const Token& token) {
    return token == "uniform" || token == "buffer" || token == "layout" ||
           std::ispunct(static_cast<unsigned char>(token.text.back())) != 0;
  });
  return end != rest.end() && end->text.size() > 1;
}

std::optional<ResourceDeclaration> read_declaration(Tokens whole) {
  static const std::set<std::string_view> qualifiers = {
      "uniform", "buffer", "coherent", "volatile", "restrict", "readonly", "writeonly", "precise"};
  static const std::set<std::string_view> precisions = {"highp", "mediump", "lowp"};
  ResourceDeclaration declaration{.whole = whole};
  bool is_resource = false;
  std::size_t at = 0;
  for (; at + 1 < whole.size(); ++at) {
    if (whole[at] == "layout") {
      const std::size_t close = closing_bracket(whole, at + 1);
      if (close + 1 >= whole.size() || close == at + 1) return std::nullopt;
      std::ranges::copy(split_at_commas(whole.subspan(at + 2, close - at - 2)),
                        std::back_inserter(declaration.qualifiers));
      at = close;
    } else if (!qualifiers.contains(whole[at].text) && !precisions.contains(whole[at].text) &&
               !is_qualifier_macro(whole.subspan(at), is_resource)) {
      break;
    }
    is_resource = is_resource || whole[at] == "uniform" || whole[at] == "buffer";
    declaration.is_buffer = declaration.is_buffer || whole[at] == "buffer";
  }
  if (!is_resource) return std::nullopt;
  declaration.head = whole.first(at);
  if (at + 2 >= whole.size()) return declaration;
  if (whole[at + 1] == "{") {
    declaration.kind = DeclarationKind::block;
    declaration.declarators = {declarator_of(whole.subspan(at, 1))};
    return declaration;
  }
  const std::string type(whole[at].text);
  declaration.kind = is_opaque_type(type) ? DeclarationKind::opaque : DeclarationKind::loose;
  if (type == "atomic_uint") declaration.kind = DeclarationKind::counter;
  const std::size_t first = precisions.contains(whole[at - 1].text) ? at - 1 : at;
  if (type == "struct") {
    at = closing_bracket(whole, first + 2);
    if (at >= whole.size()) return std::nullopt;
    declaration.definition = whole.subspan(first, at + 1 - first);
  }
  for (++at; at < whole.size() && whole[at] == "[";) at = closing_bracket(whole, at) + 1;
  if (at + 1 >= whole.size()) return std::nullopt;
  declaration.head = whole.first(at);
  declaration.type =
      type == "struct" ? whole.subspan(first + 1, 1) : declaration.head.subspan(first);
  std::ranges::transform(split_at_commas(whole.subspan(at, whole.size() - at - 1)),
                         std::back_inserter(declaration.declarators), declarator_of);
  return declaration;
}

}  // namespace

bool is_opaque_type(std::string_view word) {
  static const std::regex opaque(R"([iu]?(sampler|image|texture)([123CB]\w{0,30}|Shadow)?)");
  return std::regex_match(word.begin(), word.end(), opaque);
}

std::vector<ResourceDeclaration> resource_declarations(Tokens code) {
  std::vector<ResourceDeclaration> declarations;
  bool follows_loose = false;
  for (const Tokens statement : statements_of(code)) {
    std::optional<ResourceDeclaration> declaration = read_declaration(statement);
    if (declaration) declarations.emplace_back(*declaration).follows_loose = follows_loose;
    follows_loose = declaration && declaration->kind == DeclarationKind::loose;
  }
  return declarations;
}

}  // namespace cc::glsl
