#pragma once

#include "harness/execute/device_session.hpp"

namespace cc {

inline constexpr double tested_turns = 200'000;

/// Where the driver stops a loop of `tested_turns`, if it does.
std::optional<double> loop_cap(DeviceSession& session);

}  // namespace cc
