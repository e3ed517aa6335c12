// The one GLSL tokenizer. Everything that reads a shader's text goes through it: the front end, the
// patch, the portability warnings and the interpreter. It does not expand macros or skip branches,
// so it sees all that the user wrote. Each token keeps its place, for text_edits.hpp to change it.
#pragma once

#include <initializer_list>
#include <span>
#include <string_view>
#include <vector>

namespace cc::glsl {

/// A run of letters, digits and underscores, or any other single character. It points into the
/// text.
struct Token {
  std::string_view text;
  std::size_t at = 0;  ///< Its offset in the text.
  std::size_t line = 1;
  std::string_view directive;  ///< The name of the directive that it is part of, such as "define".
  std::size_t branch = 0;      ///< Each branch of an `#if` has its own number. It is 0 outside any.

  std::size_t end() const { return at + text.size(); }
  bool is_word() const;
  bool operator==(std::string_view word) const { return text == word; }
};

using Tokens = std::span<const Token>;

/// The tokens of the text, without its comments. Its first line has the number `first_line`.
std::vector<Token> tokenize(std::string_view text, std::size_t first_line = 1);

struct Comment {
  std::string_view text;
  std::size_t at = 0;
  std::size_t line = 1;
  bool is_in_directive = false;

  /// Whether it is a `/*` that runs to the end of the text.
  bool is_unclosed() const {
    return text.starts_with("/*") && (text.size() < 4 || !text.ends_with("*/"));
  }
};

std::vector<Comment> comments_of(std::string_view text);

/// The end of the comment or the line continuation that starts at `at`. If none does, it is `at`.
std::size_t skip_comment(std::string_view text, std::size_t at);

/// The offset of the line after the one that holds `at`. A continued line counts as one.
std::size_t next_line(std::string_view text, std::size_t at);

/// In a pattern for `match_at`, this stands for any word or number.
inline constexpr std::string_view any_word = "<word>";

/// Whether the tokens from index `at` on begin with the pattern.
bool match_at(Tokens tokens, std::size_t at, std::initializer_list<std::string_view> pattern);

/// The index of the first match of the pattern, or the size if there is none.
std::size_t find(Tokens tokens, std::initializer_list<std::string_view> pattern);

/// The index of the first token from `at` on that is not a word, or the size.
std::size_t skip_words(Tokens tokens, std::size_t at);

/// The tokens on the lines from `first` to `last`.
Tokens on_lines(Tokens tokens, std::size_t first, std::size_t last);

/// The index of the bracket that closes the one at `open`, or the size if none does.
std::size_t closing_bracket(Tokens tokens, std::size_t open);

/// What lies between the bracket at `open` and the one that closes it.
Tokens inside_brackets(Tokens tokens, std::size_t open);

/// The parts between the commas that are outside brackets. Empty parts are left out.
std::vector<Tokens> split_at_commas(Tokens tokens);

/// Each qualifier of each `layout(...)`, such as `binding = 2`.
std::vector<Tokens> layout_qualifiers(Tokens tokens);

}  // namespace cc::glsl
