#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace cc {

using Line = std::vector<std::string>;

struct Table {
  Line header;
  std::string alignment;  ///< 'l' or 'r' for each column; 'l' where it is too short.
  std::vector<Line> lines;
};

/// Text and tables, apart from how they are shown. All of it is plain text, never markup.
class Document {
public:
  void heading(std::string text) { add(Kind::heading, std::move(text)); }
  void text(std::string text) { add(Kind::text, std::move(text)); }
  void item(std::string text) { add(Kind::item, std::move(text)); }
  /// Columns that are empty throughout are left out.
  void table(Table table);

  /// Text is wrapped at 100 columns.
  std::string to_terminal(bool colour) const;
  std::string to_markdown() const;

private:
  enum class Kind : std::uint8_t { heading, text, item, table };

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

/// One CSV field that a spreadsheet takes as text, never as a formula.
std::string csv_text(const std::string& text);

}  // namespace cc
