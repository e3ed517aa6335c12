// Gets register counts and assembly from Mesa's OpenGL and OpenCL drivers for AMD, for `inspect`.
// They have no query for those, but a debug variable makes them print a listing, which this file
// parses.
#pragma once

#include "backends/device.hpp"

namespace cc {

/// It holds for the drivers that this process loads from now on.
void ask_for_radeonsi_listings();

/// Adds the statistics and assembly of the last shader in what the driver printed, if there is one.
void read_radeonsi_listing(const std::string& printed, ProgramInfo& info);

}  // namespace cc
