// Asks NVML, NVIDIA's management library, about a GPU. It knows the clocks and the memory bus for
// the theoretical peak, and the current clock and energy use during a run. The library is opened at
// run time.
#pragma once

#include <optional>
#include <vector>

#include "backends/device_info.hpp"

namespace cc {

/// One entry per GPU, with "nvml" as its API. Empty where there is no NVML.
std::vector<DeviceInfo> enumerate_nvml();

/// The shader clock at this moment, of the GPU with that index in enumerate_nvml().
std::optional<double> nvml_clock_mhz(std::uint32_t index);

/// All that it has used since its driver was loaded. The count moves about every 100 ms.
std::optional<double> nvml_joules(std::uint32_t index);

}  // namespace cc
