// Measures time on the host's monotonic clock.
#pragma once

#include <chrono>

namespace cc {

using Seconds = std::chrono::duration<double>;

/// Host time since construction.
class Stopwatch {
public:
  Seconds elapsed() const { return std::chrono::steady_clock::now() - start_; }

private:
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

}  // namespace cc
