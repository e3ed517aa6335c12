// Reads a shader's source text by line. The interpreter uses it where glslang's line numbers are
// too coarse to place a finding.
#pragma once

#include <regex>

#include "compiler/front/source.hpp"
#include "compiler/interpreter/program/finding.hpp"

namespace cc::interpreter {

/// Of a line number that a compiler gave.
Place place_in(const Source& source, std::size_t line);

/// With comments blanked. Empty for a shader that came as SPIR-V.
std::vector<std::string_view> source_lines(const Source& source, std::size_t first,
                                           std::size_t end);

inline bool has_match(std::string_view text, const std::regex& pattern) {
  return std::regex_search(text.begin(), text.end(), pattern);
}

/// Whether it can stand in a pattern as it is.
bool is_identifier(const std::string& name);

}  // namespace cc::interpreter
