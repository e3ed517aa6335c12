#include "compiler/glsl/tokens.hpp"

#include <algorithm>

namespace cc::glsl {
namespace {

bool is_word_letter(char letter) {
  return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_';
}

/// A backslash continues a `//` comment onto the next line too.
std::size_t line_comment_end(std::string_view text, std::size_t at) {
  std::size_t end = text.find('\n', at);
  while (end != std::string_view::npos &&
         (text.substr(0, end).ends_with('\\') || text.substr(0, end).ends_with("\\\r")))
    end = text.find('\n', end + 1);
  return std::min(end, text.size());
}

int depth_change(const Token& token) {
  return static_cast<int>(token == "(" || token == "[" || token == "{") -
         static_cast<int>(token == ")" || token == "]" || token == "}");
}

void number_branches(std::vector<Token>& tokens) {
  std::vector<std::size_t> open = {0};
  std::size_t count = 0;
  for (Token& token : tokens) {
    if (token == "#") {
      const bool is_other = token.directive == "else" || token.directive == "elif";
      if ((is_other || token.directive == "endif") && open.size() > 1) open.pop_back();
      if (is_other || token.directive.starts_with("if")) open.push_back(++count);
    }
    token.branch = open.back();
  }
}

struct Scanned {
  std::vector<Token> tokens;
  std::vector<Comment> comments;
};

Scanned scan(std::string_view text, std::size_t line) {
  Scanned found;
  std::string_view directive;  // It is "#" until the directive's name has been read.
  for (std::size_t at = 0, end = 0; at < text.size(); at = end) {
    if (end = skip_comment(text, at); end != at) {
      const std::string_view skipped = text.substr(at, end - at);
      if (skipped.starts_with('/'))
        found.comments.push_back(
            {.text = skipped, .at = at, .line = line, .is_in_directive = !directive.empty()});
      line += std::ranges::count(skipped, '\n');
      continue;
    }
    for (++end; is_word_letter(text[at]) && end < text.size() && is_word_letter(text[end]);) ++end;
    if (text[at] == '\n') {
      ++line;
      directive = {};
    }
    if (std::isgraph(static_cast<unsigned char>(text[at])) == 0) continue;
    const std::string_view word = text.substr(at, end - at);
    if (directive == "#") directive = found.tokens.back().directive = word;
    if (word == "#" && directive.empty()) directive = word;
    found.tokens.push_back({.text = word, .at = at, .line = line, .directive = directive});
  }
  return found;
}

}  // namespace

bool Token::is_word() const { return is_word_letter(text.front()); }

std::vector<Token> tokenize(std::string_view text, std::size_t first_line) {
  std::vector<Token> tokens = scan(text, first_line).tokens;
  number_branches(tokens);
  return tokens;
}

std::vector<Comment> comments_of(std::string_view text) { return scan(text, 1).comments; }

std::size_t skip_comment(std::string_view text, std::size_t at) {
  const std::string_view rest = text.substr(at);
  if (rest.starts_with("//")) return line_comment_end(text, at);
  if (rest.starts_with("/*")) return std::min(text.find("*/", at + 2), text.size() - 2) + 2;
  if (rest.starts_with("\\\n") || rest.starts_with("\\\r\n")) return text.find('\n', at) + 1;
  return at;
}

std::size_t next_line(std::string_view text, std::size_t at) {
  while (at < text.size() && text[at] != '\n') at = std::max(skip_comment(text, at), at + 1);
  return std::min(at + 1, text.size());
}

bool match_at(Tokens tokens, std::size_t at, std::initializer_list<std::string_view> pattern) {
  return at + pattern.size() <= tokens.size() &&
         std::ranges::equal(tokens.subspan(at, pattern.size()), pattern,
                            [](const Token& token, std::string_view wanted) {
                              return wanted == any_word ? token.is_word() : token == wanted;
                            });
}

std::size_t find(Tokens tokens, std::initializer_list<std::string_view> pattern) {
  std::size_t at = 0;
  while (at < tokens.size() && !match_at(tokens, at, pattern)) ++at;
  return at;
}

std::size_t skip_words(Tokens tokens, std::size_t at) {
  while (at < tokens.size() && tokens[at].is_word()) ++at;
  return at;
}

Tokens on_lines(Tokens tokens, std::size_t first, std::size_t last) {
  const auto begin = std::ranges::lower_bound(tokens, first, {}, &Token::line);
  return {begin, std::ranges::upper_bound(begin, tokens.end(), last, {}, &Token::line)};
}

std::size_t closing_bracket(Tokens tokens, std::size_t open) {
  for (int depth = 0; open < tokens.size(); ++open) {
    depth += depth_change(tokens[open]);
    if (depth == 0) break;
  }
  return open;
}

std::vector<Tokens> split_at_commas(Tokens tokens) {
  std::vector<Tokens> parts;
  for (std::size_t first = 0, at = 0; at <= tokens.size(); ++at) {
    if (at < tokens.size() && depth_change(tokens[at]) > 0) at = closing_bracket(tokens, at);
    if (at < tokens.size() && tokens[at] != ",") continue;
    if (at > first) parts.push_back(tokens.subspan(first, at - first));
    first = at + 1;
  }
  return parts;
}

Tokens inside_brackets(Tokens tokens, std::size_t open) {
  return tokens.subspan(open + 1, closing_bracket(tokens, open) - open - 1);
}

std::vector<Tokens> layout_qualifiers(Tokens tokens) {
  std::vector<Tokens> qualifiers;
  for (std::size_t at = 0; at < tokens.size(); ++at) {
    if (match_at(tokens, at, {"layout", "("}))
      std::ranges::copy(split_at_commas(inside_brackets(tokens, at + 1)),
                        std::back_inserter(qualifiers));
  }
  return qualifiers;
}

}  // namespace cc::glsl
