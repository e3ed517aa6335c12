#pragma once

#include <optional>

#include "backends/device_info.hpp"

namespace cc {

/// The host's processor, with "cpuinfo" as its API, its cores as units and its last cache as
/// memory.
std::optional<DeviceInfo> describe_host_cpu();

}  // namespace cc
