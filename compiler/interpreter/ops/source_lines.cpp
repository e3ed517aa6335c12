#include "compiler/interpreter/ops/source_lines.hpp"

namespace cc::interpreter {

Place place_in(const Source& source, std::size_t line) {
  const std::string origin = source.locate(line);
  if (origin == source.name) return {.file = origin};
  const std::size_t colon = origin.rfind(':');
  return {.file = origin.substr(0, colon), .line = std::stoul(origin.substr(colon + 1))};
}

std::vector<std::string_view> source_lines(const Source& source, std::size_t first,
                                           std::size_t end) {
  // The library's matcher recurses for each letter.
  constexpr std::size_t longest = 2000;
  std::vector<std::string_view> lines;
  for (const Unit& unit : source.units) {
    std::string_view rest = unit.body;
    for (std::size_t line = unit.first_line; line < end && !rest.empty(); ++line) {
      const std::string_view text = rest.substr(0, rest.find('\n'));
      if (line >= first) lines.push_back(text.substr(0, longest));
      rest.remove_prefix(std::min(text.size() + 1, rest.size()));
    }
  }
  return lines;
}

bool is_identifier(const std::string& name) {
  return !name.empty() && std::ranges::all_of(name, [](unsigned char letter) {
    return std::isalnum(letter) != 0 || letter == '_';
  });
}

}  // namespace cc::interpreter
