// All output to the terminal. Tables go to standard output, and progress, warnings and errors go to
// standard error.
#pragma once

#include "harness/isolate/supervisor.hpp"
#include "harness/report/text/document.hpp"

namespace cc {

/// Standard output and standard error, with a status line that gives way to both.
class Terminal {
public:
  /// Writes to standard output. Throws Error if that fails.
  void print(std::string_view text);

  /// In colour if standard output is a terminal and NO_COLOR is not set.
  void print(const Document& document);

  /// A line on standard error.
  void complain(std::string_view kind, const std::string& text);

  /// Replaces the status line, if standard error is a terminal. Empty text clears it.
  void show_progress(const std::string& text);

  /// Shows each stage as progress.
  TrialListener progress_listener();

private:
  std::string status_;
};

}  // namespace cc
