// What a recorder needs of the process that it has been loaded into. The folders posix/ and
// windows/ implement it. A recorder cannot use support/os, which belongs to our own program.
#pragma once

#include <cstdint>
#include <filesystem>

namespace cc::recorder {

/// Empty if the variable is not set.
std::filesystem::path path_in_environment(const char* name);

int process_id();

/// Creates the file, and locks it for as long as the process lives. Returns false if it exists.
bool create_locked(const std::filesystem::path& file);

/// Writing a larger file would end the process.
std::uintmax_t file_size_limit();

/// Calls the function when the program exits, while the drivers that are loaded now still work.
void call_before_drivers_end(void (*function)());

}  // namespace cc::recorder
