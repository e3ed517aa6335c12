// Asks the system about AMD's and Intel's GPUs, for what the APIs do not report and harness/peak
// needs for the theoretical peak. Linux's kernel drivers know the compute units, the clocks and the
// memory bus. Windows's DXGI knows the PCI IDs, by which the peak model looks those figures up.
#pragma once

#include <vector>

#include "backends/device_info.hpp"

namespace cc {

/// One entry for each GPU that can be opened, with "amdgpu", "i915", "xe" or "dxgi" as its API.
std::vector<DeviceInfo> enumerate_kernel_drivers();

}  // namespace cc
