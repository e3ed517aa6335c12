// Controls the drivers' shader caches on disk, through their environment variables. `port` turns
// the caches off to time a cold compile.
#pragma once

#include "support/os/files.hpp"

namespace cc {

/// How drivers keep compiled shaders on disk.
struct DriverCaches {
  Path folder;  ///< Empty for each driver's usual place.
  bool disabled = false;
  bool operator==(const DriverCaches&) const = default;
};

/// It holds for the drivers that this process loads from now on.
void configure(const DriverCaches& caches);

}  // namespace cc
