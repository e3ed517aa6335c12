#include "compiler/front/group_size.hpp"

#include <fmt/format.h>

#include <ranges>

#include "compiler/glsl/text_edits.hpp"

namespace cc {
namespace {

std::string size_qualifiers(const Size3& size) {
  return fmt::format("local_size_x = {}, local_size_y = {}, local_size_z = {}", size[0], size[1],
                     size[2]);
}

}  // namespace

bool fix_group_size(Source& source, const Size3& size) {
  bool found = false;
  for (Unit& unit : source.units) {
    const std::vector<glsl::Token> tokens = unit.tokens();
    if (glsl::find(tokens, {"local_size_variable"}) == tokens.size()) continue;
    found = true;
    glsl::TextEdits edits(unit.body);
    for (std::size_t at = 0; at < tokens.size(); ++at) {
      const glsl::Token& token = tokens[at];
      if (glsl::match_at(tokens, at, {"#", "extension", "GL_ARB_compute_variable_group_size"}))
        edits.blank(glsl::on_lines(tokens, token.line, token.line));
      if (token == "gl_LocalGroupSizeARB") edits.replace(token, "gl_WorkGroupSize");
      if (token == "local_size_variable") edits.replace(token, size_qualifiers(size));
    }
    unit.body = edits.applied();
  }
  return found;
}

bool add_missing_group_size(Source& source, const Size3& size) {
  const auto names_size = [](std::string_view text) {
    return text.find("local_size_") != std::string_view::npos;
  };
  if (std::ranges::any_of(source.tokens(), names_size, &glsl::Token::text) ||
      std::ranges::any_of(std::views::values(source.defines), names_size))
    return false;
  // It must follow every #extension, and precede any use of gl_WorkGroupSize.
  Unit& unit = source.units.front();
  const std::vector<glsl::Token> tokens = unit.tokens();
  const auto code = std::ranges::find_if(
      tokens, [](const glsl::Token& token) { return token.directive.empty(); });
  unit.body.insert(code != tokens.end() && code->branch == 0 ? code->at : unit.body.size(),
                   fmt::format("layout({}) in; ", size_qualifiers(size)));
  return true;
}

}  // namespace cc
