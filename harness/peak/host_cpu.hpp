// Describes the host's processor through the cpuinfo library, so that CPU drivers have a
// theoretical peak too.
#pragma once

#include <optional>

#include "backends/device_info.hpp"

namespace cc {

/// The host's processor, with "cpuinfo" as its API and its cores as units.
std::optional<DeviceInfo> describe_host_cpu();

}  // namespace cc
