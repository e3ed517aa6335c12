// The start of the program, for main.cpp, for the library and for the tests' fake devices. It
// parses the command line, runs the command, and turns exceptions into exit statuses.
#pragma once

#include "backends/backend.hpp"
#include "harness/catalog/catalog.hpp"

namespace cc {

/// The whole program, which takes charge of the process's signals. The arguments do not include
/// its name.
int run_cli(std::span<const std::string> arguments, std::span<const Backend> backends,
            Catalog catalog);

}  // namespace cc
