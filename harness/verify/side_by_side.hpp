// Runs a job on each API and shows their images in one window, for --show.
#pragma once

#include "harness/execute/session_pool.hpp"

namespace cc {

/// The last 2D image of floats or normalised values that the job writes. Throws InputError.
const Resource& shown_image(const Job& job);

/// Runs one iteration of each case and shows that image, side by side and then their difference,
/// until the window is closed. `titles` name the cases. `say` is told of each case that is left
/// out, and of the window's title once it is open.
void show_side_by_side(SessionPool& pool, const Trial& trial,
                       const std::vector<std::string>& titles,
                       const std::function<void(const std::string& text, bool is_open)>& say);

}  // namespace cc
