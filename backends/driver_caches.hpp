#pragma once

// Drivers keep compiled shaders on disk. They read these settings as they load.

namespace cc {

/// Has every driver that this process loads from now on compile afresh.
void disable_driver_caches();

}  // namespace cc
