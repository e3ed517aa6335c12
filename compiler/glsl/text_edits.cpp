#include "compiler/glsl/text_edits.hpp"

#include <algorithm>

namespace cc::glsl {

void TextEdits::blank(Tokens tokens) {
  for (const Token& token : tokens) replace(token, "");
}

void TextEdits::replace(std::size_t at, std::size_t end, std::string text) {
  edits_.push_back({.at = at, .end = end, .text = std::move(text)});
}

std::string TextEdits::original(Tokens tokens) const {
  if (tokens.empty()) return "";
  return std::string(text_.substr(tokens.front().at, tokens.back().end() - tokens.front().at));
}

std::size_t TextEdits::past_comment(std::size_t at) const {
  const std::size_t line_end = std::min(text_.find_first_of("\r\n", at), text_.size());
  const std::size_t next = std::min(text_.find_first_not_of(" \t", at), line_end);
  const std::size_t past = text_.substr(next).starts_with("/") ? skip_comment(text_, next) : next;
  return past == line_end || text_.substr(next).starts_with("//") ? line_end : at;
}

void TextEdits::remove(std::size_t at, std::size_t end) {
  const std::size_t start = at == 0 ? 0 : text_.find_last_not_of(" \t", at - 1) + 1;
  const std::size_t next = text_.find_first_not_of(" \t\r", end);
  if ((start == 0 || text_[start - 1] == '\n') && next != std::string::npos &&
      text_[next] == '\n') {
    replace(start, next + 1, "");
  } else {
    replace(at, end, "");
  }
}

std::string TextEdits::applied() const {
  const bool has_returns = text_.find("\r\n") != std::string::npos;
  std::vector<Edit> edits = edits_;
  std::ranges::stable_sort(edits, {},
                           [](const Edit& edit) { return std::pair(edit.at, edit.end); });
  std::string result;
  std::size_t done = 0;
  for (const Edit& edit : edits) {
    result += text_.substr(done, std::max(edit.at, done) - done);
    for (const char letter : edit.text) {
      if (letter == '\n' && has_returns && !result.ends_with('\r')) result += '\r';
      result += letter;
    }
    done = std::max(done, edit.end);
  }
  return result.append(text_.substr(done));
}

}  // namespace cc::glsl
