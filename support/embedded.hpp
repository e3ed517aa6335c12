// Files that are compiled into the program, such as the built-in workloads. support/os/files.hpp
// reads them like any other file.
#pragma once

#include <span>
#include <string_view>

namespace cc {

struct EmbeddedFile {
  std::string_view path;  ///< Relative to the repository's root.
  std::string_view text;
};

/// The files compiled into the program by cmake/embed.cmake, sorted by path.
std::span<const EmbeddedFile> embedded_files();

}  // namespace cc
