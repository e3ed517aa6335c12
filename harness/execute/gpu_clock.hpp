// Brings a GPU's clock up before it is timed. A GPU that has been idle, as during a compile, may
// run at a third of its clock.
#pragma once

#include <optional>
#include <span>

#include "harness/execute/device_session.hpp"

namespace cc {

/// The shader clock at this moment, where NVML gives it.
std::optional<double> clock_mhz(const DeviceSession& session);

/// Whether readings of the clock differ by more than its usual steps. That is a GPU at its power
/// limit, whose clock first falls too far and takes about a second to settle.
bool is_throttling(std::span<const double> clocks_mhz);

/// Keeps a GPU busy until its clock is back up, or for 50 ms where the clock cannot be read.
void raise_clock(DeviceSession& session);

}  // namespace cc
