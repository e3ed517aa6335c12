// A list of changes to a shader's text, like clang's Replacements. Each change is given by offsets
// in the original text, so that earlier changes do not move later ones. Whatever no change touches,
// such as comments and formatting, stays as the user wrote it.
#pragma once

#include <string>

#include "compiler/glsl/tokens.hpp"

namespace cc::glsl {

/// The changes must not overlap. The text must outlive this object.
class TextEdits {
public:
  explicit TextEdits(std::string_view text) : text_(text) {}

  void replace(std::size_t at, std::size_t end, std::string text);
  void replace(Tokens tokens, std::string text) {
    replace(tokens.front().at, tokens.back().end(), std::move(text));
  }
  void replace(const Token& token, std::string text) { replace({&token, 1}, std::move(text)); }
  void insert(std::size_t at, std::string text) { replace(at, at, std::move(text)); }

  /// Removes the tokens and keeps the space between them, so that no line moves.
  void blank(Tokens tokens);

  bool empty() const { return edits_.empty(); }

  /// The text from the first token to the last, with whatever is between them.
  std::string original(Tokens tokens) const;

  /// Where the line ends, if only blanks and a comment follow `at`; otherwise `at`.
  std::size_t past_comment(std::size_t at) const;

  /// Removes a part, and its line too if nothing else is on it.
  void remove(std::size_t at, std::size_t end);

  std::string_view text() const { return text_; }

  /// The changed text. Lines that were added end as the text's own lines do.
  std::string applied() const;

private:
  struct Edit {
    std::size_t at;
    std::size_t end;
    std::string text;
  };

  std::string_view text_;
  std::vector<Edit> edits_;
};

}  // namespace cc::glsl
