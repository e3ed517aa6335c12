// Detects drivers that silently cut long loops short, as some of Mesa's CPU drivers do. `doctor`
// reports it, and a wrong result may get it as a hint.
#pragma once

#include "harness/execute/device_session.hpp"

namespace cc {

inline constexpr double tested_iterations = 200'000;

/// Where the driver stops a loop of `tested_iterations`, if it does.
std::optional<double> loop_cap(DeviceSession& session);

}  // namespace cc
