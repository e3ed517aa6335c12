// A Document is a list of headings, paragraphs and tables, which can be rendered for the terminal,
// as Markdown or as HTML. Each renderer escapes the text, so a user's names can never become
// markup.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace cc {

using TableRow = std::vector<std::string>;

struct Table {
  TableRow header;
  std::string alignment;  ///< 'l' or 'r' for each column; 'l' where it is too short.
  std::vector<TableRow> lines;
};

/// Text and tables, apart from how they are shown. All of it is plain text, never markup.
class Document {
public:
  void heading(std::string text) { add(Kind::heading, std::move(text)); }
  void text(std::string text) { add(Kind::text, std::move(text)); }
  void item(std::string text) { add(Kind::item, std::move(text)); }
  /// Lines to paste, which are never wrapped.
  void code(std::string text) { add(Kind::code, std::move(text)); }
  /// Columns that are empty throughout are left out.
  void table(Table table);

  void append(const Document& other) {
    blocks_.insert(blocks_.end(), other.blocks_.begin(), other.blocks_.end());
  }

  /// Text is wrapped at 100 columns.
  std::string to_terminal(bool colour) const;
  std::string to_markdown() const;
  /// Elements for a page's body, with headings of that level.
  std::string to_html(int level) const;
  /// The same, with what is under each heading folded away until the heading is clicked.
  std::string to_folded_html() const;

private:
  enum class Kind : std::uint8_t { heading, text, item, code, table };

  struct Block {
    Kind kind;
    std::string text;
    Table table;
  };

  void add(Kind kind, std::string text) {
    blocks_.push_back({.kind = kind, .text = std::move(text)});
  }

  std::vector<Block> blocks_;
};

/// For HTML and SVG, in an element or a quoted attribute.
std::string markup_text(const std::string& text);

/// Lines of at most `width` characters, broken at spaces where there are any.
std::vector<std::string> wrap(const std::string& text, std::size_t width);

/// One CSV field that a spreadsheet takes as text, never as a formula.
std::string csv_text(const std::string& text);

}  // namespace cc
