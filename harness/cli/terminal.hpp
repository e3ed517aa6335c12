#pragma once

#include "harness/measure/supervisor.hpp"
#include "harness/report/document.hpp"

namespace cc {

/// Writes to standard output. Throws Error if that fails.
void print(std::string_view text);

/// In colour if standard output is a terminal and NO_COLOR is not set.
void print(const Document& document);

/// A line on standard error.
void complain(std::string_view kind, const std::string& text);

/// Replaces the status line on standard error, if that is a terminal. Empty text clears it.
void show_progress(const std::string& text);

/// Shows each step as progress.
Listener progress_listener();

/// To the file, or to standard output if there is none.
void deliver(const Path& file, std::string_view text);

}  // namespace cc
