// Tests whether a device's timestamps can be trusted. They must grow with the work and agree with
// the host's clock. If they do not, the device's rows are timed by the host.
#pragma once

#include "harness/execute/loaded_job.hpp"

namespace cc {

/// The same work, short and four times as long.
struct TimerTest {
  Elapsed brief;
  Elapsed longer;
  std::string fault;  ///< Empty for a sound timer.
};

TimerTest test_timer(DeviceSession& session);

/// What is wrong with the session's timer, or nothing. It is tested on the first call.
const std::string& timer_fault(DeviceSession& session);

/// Whether a batch's device time is possible, given the host's. At least `share` of the time that
/// the host spent waiting must be accounted for.
bool agrees_with_host(const Elapsed& batch, double dispatches, double share);

}  // namespace cc
