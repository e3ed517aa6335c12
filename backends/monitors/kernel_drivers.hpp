// Asks Linux's kernel drivers for AMD and Intel about a GPU. They know the compute units, clocks
// and memory bus that the APIs do not report, and harness/peak needs those for the theoretical
// peak.
#pragma once

#include <vector>

#include "backends/device_info.hpp"
#include "support/bytes.hpp"
#include "support/os/files.hpp"

namespace cc {

/// One entry for each GPU that can be opened, with "amdgpu", "i915" or "xe" as its API.
std::vector<DeviceInfo> enumerate_kernel_drivers();

/// The highest clock, from a PCI device's folder in sysfs; 0 if it is not there.
double intel_clock_mhz(const Path& device);

/// The vector engines in the xe driver's answer on its topology.
std::uint32_t xe_engines(ByteView topology);

/// Memory transfers for each tick of the clock that amdgpu reports; 0 for an unknown kind of
/// memory.
double amd_transfers_a_clock(std::uint32_t vram_type, std::uint32_t bus_bits);

}  // namespace cc
