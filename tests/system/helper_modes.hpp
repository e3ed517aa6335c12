// The test program starts itself again, as a worker or as another program. It then does what it is
// told, and runs no test.
#pragma once

#include <string>
#include <vector>

#include "support/os/running_program.hpp"

namespace cc {

/// The first argument of such a run. The second is "arguments", "variable", "exit", "sleep"
/// or "overflow".
inline constexpr const char* helper_flag = "--helper";

struct Finished {
  Ending ending;
  std::string output;
};

/// Runs a program to its end, and keeps its standard output.
Finished run_to_end(const std::vector<std::string>& command, StartOptions options = {});

std::vector<std::string> helper_command(std::vector<std::string> words);

}  // namespace cc
