// The steps of write_file that differ between systems. Only this folder uses them.
#pragma once

#include <system_error>

#include "support/os/files.hpp"

namespace cc {

/// Pipes and devices, such as /dev/stdout or NUL, must be written to and never replaced.
bool is_stream(const Path& path);

/// Gives `to` the access rights of `from`, if that exists and the file system has such rights.
void copy_access_rights(const Path& from, const Path& to);

/// Why a file that exists could not be replaced now, though its folder may be written to.
std::error_code why_irreplaceable(const Path& file);

/// Renames a file, and in the same step replaces any that has the new name.
std::error_code replace_file(const Path& from, const Path& to);

}  // namespace cc
