#include "compiler/patch/unified_diff.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <span>
#include <vector>

namespace cc {
namespace {

struct DiffLine {
  char sign;  ///< ' ' if it stays, '-' if it is removed, and '+' if it is added.
  std::string_view text;
};

std::vector<std::string_view> lines_with_ends(std::string_view text) {
  std::vector<std::string_view> lines;
  while (!text.empty()) {
    lines.push_back(text.substr(0, std::min(text.find('\n'), text.size() - 1) + 1));
    text.remove_prefix(lines.back().size());
  }
  return lines;
}

/// Every line of both texts, with the fewest that are removed or added.
std::vector<DiffLine> shortest_edit(std::span<const std::string_view> before,
                                    std::span<const std::string_view> after) {
  // With `edits` edits, of which `removals` remove a line, the furthest line of `before` that can
  // be reached is reached[edits][removals].
  std::vector<std::vector<std::size_t>> reached;
  const auto line_after = [](std::size_t line, std::size_t edits, std::size_t removals) {
    return line - removals + (edits - removals);
  };
  const auto ends_by_adding = [&](std::size_t edits, std::size_t removals) {
    return removals == 0 ||
           (removals < edits && reached[edits - 1][removals] > reached[edits - 1][removals - 1]);
  };
  const auto start_of = [&](std::size_t edits, std::size_t removals) -> std::size_t {
    if (edits == 0) return 0;
    return ends_by_adding(edits, removals) ? reached[edits - 1][removals]
                                           : reached[edits - 1][removals - 1] + 1;
  };
  std::size_t edits = 0;
  std::size_t removals = 0;
  while (true) {
    if (removals == 0) reached.emplace_back();
    std::size_t old_line = start_of(edits, removals);
    std::size_t new_line = line_after(old_line, edits, removals);
    for (;
         old_line < before.size() && new_line < after.size() && before[old_line] == after[new_line];
         ++new_line)
      ++old_line;
    reached.back().push_back(old_line);
    if (old_line >= before.size() && new_line >= after.size()) break;
    if (++removals > edits) {
      ++edits;
      removals = 0;
    }
  }
  std::vector<DiffLine> lines;
  for (;; --edits) {
    const std::size_t start = start_of(edits, removals);
    for (std::size_t line = reached[edits][removals]; line > start; --line)
      lines.push_back({' ', before[line - 1]});
    if (edits == 0) break;
    if (ends_by_adding(edits, removals)) {
      lines.push_back({'+', after[line_after(start, edits, removals) - 1]});
    } else {
      lines.push_back({'-', before[start - 1]});
      --removals;
    }
  }
  std::ranges::reverse(lines);
  return lines;
}

/// "12,7": the lines of the hunk that lack the sign, counted after those of `earlier` that lack it.
std::string hunk_range(std::span<const DiffLine> earlier, std::span<const DiffLine> hunk,
                       char other_sign) {
  const auto is_own = [&](const DiffLine& line) { return line.sign != other_sign; };
  const auto count = std::ranges::count_if(hunk, is_own);
  const auto first = std::ranges::count_if(earlier, is_own) + (count == 0 ? 0 : 1);
  return count == 1 ? std::to_string(first) : fmt::format("{},{}", first, count);
}

}  // namespace

std::string unified_diff(const std::string& name, std::string_view before, std::string_view after) {
  constexpr std::size_t context = 3;
  if (before == after) return "";
  const std::vector<DiffLine> lines =
      shortest_edit(lines_with_ends(before), lines_with_ends(after));
  // A tab ends a name that has spaces.
  std::string diff = fmt::format("--- a/{0}{1}\n+++ b/{0}{1}\n", name,
                                 name.find(' ') == std::string::npos ? "" : "\t");
  for (std::size_t at = 0; at < lines.size(); ++at) {
    if (lines[at].sign == ' ') continue;
    const std::size_t first = at - std::min(at, context);
    // Changes share a hunk if their contexts would touch.
    for (std::size_t next = at; next < lines.size() && next <= at + (2 * context) + 1; ++next) {
      if (lines[next].sign != ' ') at = next;
    }
    const auto earlier = std::span(lines).first(first);
    const auto hunk =
        std::span(lines).subspan(first, std::min(at + context + 1, lines.size()) - first);
    diff += fmt::format("@@ -{} +{} @@\n", hunk_range(earlier, hunk, '+'),
                        hunk_range(earlier, hunk, '-'));
    for (const DiffLine& line : hunk)
      diff += fmt::format("{}{}{}", line.sign, line.text,
                          line.text.ends_with('\n') ? "" : "\n\\ No newline at end of file\n");
  }
  return diff;
}

}  // namespace cc
