#include "compiler/front/group_size.hpp"

#include <fmt/format.h>

#include "compiler/glsl/text_edits.hpp"

namespace cc {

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
      if (token == "local_size_variable")
        edits.replace(token, fmt::format("local_size_x = {}, local_size_y = {}, local_size_z = {}",
                                         size[0], size[1], size[2]));
    }
    unit.body = edits.applied();
  }
  return found;
}

}  // namespace cc
