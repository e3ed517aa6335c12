// Parses the global `uniform` and `buffer` declarations of a GLSL file, as ranges of tokens. The
// patch rewrites those declarations and leaves the rest of the file alone.
#pragma once

#include <cstdint>
#include <string>

#include "compiler/glsl/tokens.hpp"

namespace cc::glsl {

struct Declarator {
  std::string name;
  Tokens variable;  ///< Its name and any brackets.
  Tokens initialiser;
};

/// A declaration with `uniform` or `buffer`, outside any function.
struct ResourceDeclaration {
  enum class Kind : std::uint8_t { defaults, block, opaque, counter, loose };

  Kind kind = Kind::defaults;
  Tokens whole;                         ///< With its semicolon.
  Tokens head;                          ///< What precedes the first name.
  Tokens type;                          ///< The end of that, with any precision.
  Tokens definition;                    ///< Of a struct that it defines as its type.
  std::vector<Tokens> qualifiers;       ///< In its layouts.
  std::vector<Declarator> declarators;  ///< For a block, its name.
  bool is_buffer = false;
  bool follows_loose = false;  ///< The statement before it declares loose uniforms.
};

/// Whether the word is the type of a sampler, a texture or an image.
bool is_opaque_type(std::string_view word);

/// `code` must have no directives.
std::vector<ResourceDeclaration> resource_declarations(Tokens code);

}  // namespace cc::glsl
