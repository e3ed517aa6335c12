// How the process meets interrupts, crashes and resource limits. Only the entry point calls these,
// because they change the state of the whole process.
#pragma once

#include <memory>
#include <string>

#include "support/non_copyable.hpp"

namespace cc {

/// From now on, Ctrl-C, a request to end and a hang-up only set caught_signal().
void catch_interrupts();

/// The number of the last signal that was caught, or 0.
int caught_signal();

/// From now on, a write past the limit on file sizes fails as it does on a full disk.
void survive_file_size_limit();

/// While the result lives, a segmentation fault prints `line` and exits with `status`.
std::unique_ptr<NonCopyable> exit_on_crash(std::string line, int status);

}  // namespace cc
