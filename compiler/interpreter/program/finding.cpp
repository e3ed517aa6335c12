#include "compiler/interpreter/program/finding.hpp"

#include <fmt/format.h>

namespace cc::interpreter {

std::string name_from(const SourceLocation& from, const SourceLocation& place) {
  if (place.line == 0) return "an unknown line";
  return place.file == from.file ? fmt::format("line {}", place.line)
                                 : fmt::format("{}:{}", place.file, place.line);
}

std::string format_invocation(const Size3& invocation) {
  return fmt::format("({})", fmt::join(invocation, ", "));
}

}  // namespace cc::interpreter
