// A GLSL tokenizer that keeps each token's place in the text, and a list of edits to that text.
// Together they change a user's file without disturbing its comments or formatting.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace cc::patch {

/// A word, a number or one mark. It points into the text.
struct Token {
  std::string_view text;
  std::size_t at = 0;
  std::size_t line = 1;
  std::string_view directive;  ///< The name of the one that it is part of, if any.
  std::size_t branch = 0;      ///< Tells apart the branches of conditionals; 0 outside any.

  std::size_t end() const { return at + text.size(); }
  bool operator==(std::string_view word) const { return text == word; }
};

using Tokens = std::span<const Token>;

/// Without comments.
std::vector<Token> tokens_of(std::string_view text);

/// The place of the bracket that closes the one at `open`, or the size.
std::size_t closing_bracket(Tokens tokens, std::size_t open);

/// The parts between the commas that are outside brackets.
std::vector<Tokens> split_at_commas(Tokens tokens);

/// Changes to a text, each by its places in the original. They must not overlap.
class TextEdits {
public:
  explicit TextEdits(std::string_view text) : text_(text) {}

  void replace(std::size_t at, std::size_t end, std::string text);
  void replace(Tokens tokens, std::string text) {
    replace(tokens.front().at, tokens.back().end(), std::move(text));
  }
  void replace(const Token& token, std::string text) { replace({&token, 1}, std::move(text)); }
  void insert(std::size_t at, std::string text) { replace(at, at, std::move(text)); }

  /// From the first token to the last, with whatever is between them.
  std::string original(Tokens tokens) const;

  /// Where the line ends, if only blanks and a comment follow `at`; otherwise `at`.
  std::size_t past_comment(std::size_t at) const;

  /// Removes a part, and its line too if nothing else is on it.
  void remove(std::size_t at, std::size_t end);

  std::string_view text() const { return text_; }

  /// New lines end as the text's own do.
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

}  // namespace cc::patch
