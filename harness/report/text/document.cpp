#include "harness/report/text/document.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "support/text.hpp"

namespace cc {
namespace {

constexpr std::size_t page_width = 100;

std::size_t width_of(const std::string& text) {
  return static_cast<std::size_t>(
      std::ranges::count_if(text, [](unsigned char byte) { return (byte & 0xC0U) != 0x80; }));
}

std::string one_line(const std::string& text) {
  std::string line = printable(text);
  std::ranges::replace(line, '\n', ' ');
  return line;
}

std::string wrapped(const std::string& text, const std::string& lead) {
  std::string page;
  std::string line = lead;
  for (const std::string& word : split(one_line(text), ' ')) {
    if (line.size() > lead.size() && width_of(line) + 1 + width_of(word) > page_width) {
      page += line + "\n";
      line.assign(lead.size(), ' ');
    }
    line += (line.size() > lead.size() ? " " : "") + word;
  }
  return page + line + "\n";
}

std::string indented(const std::string& text) {
  std::string page;
  for (const std::string& line : split(printable(text), '\n')) page += "    " + line + "\n";
  return page;
}

std::string styled(const std::string& text, const char* code, bool colour) {
  return colour ? fmt::format("\033[{}m{}\033[0m", code, text) : text;
}

std::string terminal_table(const Table& table, bool colour) {
  std::vector<std::size_t> widths(table.header.size());
  const auto widen = [&](const TableRow& line) {
    for (std::size_t i = 0; i < widths.size(); ++i)
      widths[i] = std::max(widths[i], width_of(one_line(line[i])));
  };
  widen(table.header);
  std::ranges::for_each(table.lines, widen);
  const auto lay_out = [&](const TableRow& line) {
    std::string text;
    for (std::size_t i = 0; i < widths.size(); ++i) {
      const std::string cell = one_line(line[i]);
      const std::string padding(widths[i] - width_of(cell), ' ');
      const std::string shown = styled(
          cell, "1;31", colour && (cell == "wrong" || cell == "differs" || cell == "failed"));
      text += "  " + (table.alignment[i] == 'r' ? padding + shown : shown + padding);
    }
    return text.substr(0, text.find_last_not_of(' ') + 1);
  };
  std::string page = styled(lay_out(table.header), "2", colour) + "\n";
  for (const TableRow& line : table.lines) page += lay_out(line) + "\n";
  return page;
}

std::string markdown_text(const std::string& text) {
  const std::string line = one_line(text);
  std::string escaped;
  for (std::size_t i = 0; i < line.size(); ++i) {
    const auto is_word = [&](std::size_t at) {
      return at < line.size() && std::isalnum(static_cast<unsigned char>(line[at])) != 0;
    };
    const bool markup =
        std::string_view("\\`*[]<>|&~#$@").find(line[i]) != std::string_view::npos ||
        (line[i] == '_' && !(is_word(i - 1) && is_word(i + 1))) || line.compare(i, 3, "://") == 0 ||
        (i >= 3 && line.compare(i - 3, 4, "www.") == 0);
    if (markup) escaped += '\\';
    escaped += line[i];
  }
  return escaped;
}

std::string markdown_table(const Table& table) {
  const auto lay_out = [](const TableRow& line) {
    std::string text = "|";
    for (const std::string& cell : line) text += " " + markdown_text(cell) + " |";
    return text + "\n";
  };
  std::string page = lay_out(table.header) + "|";
  for (const char side : table.alignment) page += side == 'r' ? " ---: |" : " --- |";
  page += "\n";
  for (const TableRow& line : table.lines) page += lay_out(line);
  return page;
}

std::string html_table(const Table& table) {
  const auto lay_out = [&](const TableRow& line, const char* tag) {
    std::string text = "<tr>";
    for (std::size_t i = 0; i < line.size(); ++i)
      text +=
          fmt::format(R"(<{0} data-label="{1}"{2}>{3}</{0}>)", tag, markup_text(table.header[i]),
                      table.alignment[i] == 'r' ? R"( class="number")" : "", markup_text(line[i]));
    return text + "</tr>\n";
  };
  std::string page = R"(<div class="scroll" tabindex="0"><table><thead>)" +
                     lay_out(table.header, "th") + "</thead><tbody>";
  for (const TableRow& line : table.lines) page += lay_out(line, "td");
  return page + "</tbody></table></div>\n";
}

}  // namespace

void Document::table(Table table) {
  if (table.lines.empty()) return;
  table.alignment.resize(table.header.size(), 'l');
  for (TableRow& line : table.lines) line.resize(table.header.size());
  for (auto column = std::ssize(table.header) - 1; column >= 0; --column) {
    if (!std::ranges::all_of(table.lines,
                             [&](const TableRow& line) { return line.begin()[column].empty(); }))
      continue;
    table.header.erase(table.header.begin() + column);
    table.alignment.erase(table.alignment.begin() + column);
    for (TableRow& line : table.lines) line.erase(line.begin() + column);
  }
  blocks_.push_back({.kind = Kind::table, .table = std::move(table)});
}

std::string Document::to_terminal(bool colour) const {
  std::string page;
  Kind last = Kind::heading;
  for (const Block& block : blocks_) {
    if (!page.empty() &&
        (block.kind == Kind::heading ||
         (block.kind == Kind::table && last != Kind::heading && last != Kind::text)))
      page += "\n";
    switch (block.kind) {
      case Kind::heading: page += styled(wrapped(block.text, ""), "1", colour); break;
      case Kind::text: page += wrapped(block.text, "  "); break;
      case Kind::item: page += wrapped(block.text, "  - "); break;
      case Kind::code: page += indented(block.text); break;
      case Kind::table: page += terminal_table(block.table, colour);
    }
    last = block.kind;
  }
  return page;
}

std::string Document::to_markdown() const {
  std::string page;
  Kind last = Kind::heading;
  for (const Block& block : blocks_) {
    if (!page.empty() && (block.kind != Kind::item || last != Kind::item)) page += "\n";
    switch (block.kind) {
      case Kind::heading:
        page += (page.empty() ? "# " : "## ") + markdown_text(block.text) + "\n";
        break;
      case Kind::text: page += markdown_text(block.text) + "\n"; break;
      case Kind::item: page += "- " + markdown_text(block.text) + "\n"; break;
      case Kind::code: page += indented(block.text); break;
      case Kind::table: page += markdown_table(block.table);
    }
    last = block.kind;
  }
  return page;
}

std::string Document::to_html(int level) const {
  std::string page;
  bool in_list = false;
  for (const Block& block : blocks_) {
    if (in_list != (block.kind == Kind::item)) page += in_list ? "</ul>\n" : "<ul>\n";
    in_list = block.kind == Kind::item;
    const std::string text = markup_text(block.text);
    switch (block.kind) {
      case Kind::heading: page += fmt::format("<h{0}>{1}</h{0}>\n", level, text); break;
      case Kind::text: page += "<p>" + text + "</p>\n"; break;
      case Kind::item: page += "<li>" + text + "</li>\n"; break;
      case Kind::code:
        page += R"(<pre tabindex="0">)";
        for (const std::string& line : split(block.text, '\n')) {
          const char* tag = line.starts_with('+')                              ? "ins"
                            : line.starts_with('-') && !line.starts_with("--") ? "del"
                                                                               : "span";
          page += fmt::format("<{0}>{1}</{0}>\n", line.starts_with("+++") ? "span" : tag,
                              markup_text(line));
        }
        page += "</pre>\n";
        break;
      case Kind::table: page += html_table(block.table);
    }
  }
  return in_list ? page + "</ul>\n" : page;
}

std::string Document::to_folded_html() const {
  std::string page;
  for (auto first = blocks_.begin(); first != blocks_.end();) {
    const bool has_heading = first->kind == Kind::heading;
    const auto end = std::ranges::find(first + 1, blocks_.end(), Kind::heading, &Block::kind);
    Document section;
    section.blocks_.assign(first + (has_heading ? 1 : 0), end);
    page += has_heading ? fmt::format("<details><summary>{}</summary>{}</details>\n",
                                      markup_text(first->text), section.to_html(3))
                        : section.to_html(3);
    first = end;
  }
  return page;
}

std::string markup_text(const std::string& text) {
  std::string escaped;
  for (const char letter : one_line(text)) {
    if (std::string_view("<>&\"'").find(letter) == std::string_view::npos) {
      escaped += letter;
    } else {
      escaped += fmt::format("&#{};", static_cast<int>(letter));
    }
  }
  return escaped;
}

std::vector<std::string> wrap(const std::string& text, std::size_t width) {
  std::vector<std::string> lines(1);
  for (const std::string& word : split(one_line(text), ' ')) {
    if (!lines.back().empty() && width_of(lines.back()) + 1 + width_of(word) > width)
      lines.emplace_back();
    if (!lines.back().empty()) lines.back() += ' ';
    for (const char byte : word) {
      if (lines.back().size() >= width && width_of(lines.back() + byte) > width)
        lines.emplace_back();
      lines.back() += byte;
    }
  }
  return lines;
}

std::string csv_text(const std::string& text) {
  const std::string line = one_line(text);
  const std::size_t start = line.find_first_not_of(' ');
  if (start == std::string::npos) return "";
  std::string field =
      std::string_view("=+-@").find(line[start]) == std::string_view::npos ? "\"" : "\"'";
  for (const char letter : line) field += letter == '"' ? "\"\"" : std::string(1, letter);
  return field + '"';
}

}  // namespace cc
