// Places in the user's files, and remarks about them. Both stay data from the code that finds them
// to the code that prints them, so no other code has to take a message apart.
#pragma once

#include <fmt/format.h>

#include <string>

namespace cc {

/// A line of a shader or a workload file. It is formatted as "file:line".
struct SourceLocation {
  std::string file;      ///< For a value from the command line, this is the option's name.
  std::size_t line = 0;  ///< Lines count from 1. With 0, the file as a whole is meant.

  std::string text() const { return line == 0 ? file : fmt::format("{}:{}", file, line); }
  auto operator<=>(const SourceLocation&) const = default;
};

/// Something that the user should know about a line: a fault, a risk or a cost.
struct Diagnostic {
  std::string kind;  ///< The word that the manual and JSON use, such as "race".
  SourceLocation location;
  std::string message;  ///< What happened, in whole sentences.
  std::string fix;      ///< What to do about it. It is empty if the message says so already.

  /// The message, and then the fix.
  std::string sentences() const { return fix.empty() ? message : message + " " + fix; }
  /// "FILE:LINE: sentences".
  std::string text() const { return fmt::format("{}: {}", location.text(), sentences()); }
  /// "FILE:LINE: KIND: sentences", which editors can jump to. Line 0 is printed too.
  std::string compiler_style() const {
    return fmt::format("{}:{}: {}: {}", location.file, location.line, kind, sentences());
  }
  bool operator==(const Diagnostic&) const = default;
};

}  // namespace cc

template <>
struct fmt::formatter<cc::SourceLocation> : fmt::formatter<std::string> {
  auto format(const cc::SourceLocation& location, fmt::format_context& context) const {
    return fmt::formatter<std::string>::format(location.text(), context);
  }
};
