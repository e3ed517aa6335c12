// A few facts about a shader that glslang leaves out of SPIR-V, read from the shader's tokens. The
// interpreter takes everything else from the module. Lines are numbered as Source::locate takes
// them.
#pragma once

#include <optional>

#include "compiler/front/source.hpp"

namespace cc {

class SourceFacts {
public:
  /// The source must outlive this object.
  explicit SourceFacts(const Source& source);

  /// glslang gives `if (flag)` the line of the statement before it. This finds the real line.
  std::optional<std::size_t> line_that_tests(std::string_view flag, std::size_t from_line) const;

  /// SPIR-V declares every variable at the top of its function. This says whether the text declares
  /// one with no initialiser inside the loop that starts on `loop_line`, by `last_line`.
  bool declares_in_loop(std::string_view name, std::size_t loop_line, std::size_t last_line) const;

  /// glslang marks the results of some built-in functions as mediump although the user never asked
  /// for that, and no GPU computes those in 16 bits. This says whether the user did ask.
  bool asks_for_low_precision(bool of_integers) const {
    return of_integers ? has_low_integers_ : has_low_floats_;
  }

  /// The first line that gives the workgroup size, or 0.
  std::size_t line_of_workgroup_size() const;

private:
  std::vector<glsl::Token> tokens_;
  bool has_low_integers_ = false;
  bool has_low_floats_;
};

}  // namespace cc
