// Measures the energy of an iteration from a device's energy counter. The counter moves only about
// every 100 ms, so power is taken between the moments at which it was seen to move.
#pragma once

#include <functional>
#include <optional>
#include <span>

#include "support/stopwatch.hpp"

namespace cc {

/// A moment at which a device's energy counter was seen to have moved.
struct EnergyStep {
  Seconds time{};
  double joules = 0;
  Seconds unwatched{};  ///< Since the reading before: it may have moved that much earlier.
};

/// From the first step that was seen promptly to the last. Nothing if they are too few, or too
/// close, to be trusted.
std::optional<double> mean_watts(std::span<const EnergyStep> steps);

struct Energy {
  double joules = 0;  ///< For an iteration.
  double watts = 0;
};

/// Calls `work`, which returns how many iterations it ran, until the counter has moved often
/// enough. Another thread watches the counter, so that the device is never left idle for that.
std::optional<Energy> measure_energy(const std::function<std::optional<double>()>& read_joules,
                                     const std::function<std::size_t()>& work);

}  // namespace cc
