#pragma once

#include "harness/measure/trial.hpp"

namespace cc {

/// Runs one iteration on each API and shows the last image written, side by side and then their
/// difference, until the window is closed. `say` is given the window's title as it opens.
void show_outputs(const Trial& trial, const RunOptions& options,
                  const std::function<void(const std::string&)>& say);

}  // namespace cc
