// Reads the answers of Linux's GPU drivers. These parts need no GPU, so the unit tests call them.
#pragma once

#include "support/bytes.hpp"
#include "support/os/files.hpp"

namespace cc {

/// The highest clock, from a PCI device's folder in sysfs; 0 if it is not there.
double intel_clock_mhz(const Path& device);

/// The vector engines in the xe driver's answer on its topology.
std::uint32_t xe_engines(ByteView topology);

/// Memory transfers for each tick of the clock that amdgpu reports; 0 for an unknown kind of
/// memory.
double amd_transfers_a_clock(std::uint32_t vram_type, std::uint32_t bus_bits);

}  // namespace cc
