// The one call of posix_spawn, which starts both workers and other programs.
#pragma once

#include <spawn.h>

#include <map>
#include <string>
#include <vector>

#include "support/os/running_program.hpp"

namespace cc {

/// Starts `file` with these arguments, of which the first is its name, and returns its process ID.
/// `variables` are added to its environment, and `actions` is destroyed. Throws InputError.
int spawn(const std::string& file, std::vector<std::string> arguments,
          const std::map<std::string, std::string>& variables, posix_spawn_file_actions_t& actions);

Ending ending_of(int wait_status);

}  // namespace cc
