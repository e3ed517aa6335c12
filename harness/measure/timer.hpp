#pragma once

#include "harness/measure/rig.hpp"

namespace cc {

/// The same work, short and four times as long.
struct TimerTest {
  Elapsed brief;
  Elapsed longer;
  std::string fault;  ///< Empty for a sound timer.
};

TimerTest test_timer(Station& station);

/// What is wrong with the station's timer, or nothing. It is tested on the first call.
const std::string& timer_fault(Station& station);

/// Whether a batch's device time is possible, given the host's. At least `share` of the time that
/// the host spent waiting must be accounted for.
bool agrees_with_host(const Elapsed& batch, double dispatches, double share);

/// One of the workloads in harness/probes, which test drivers rather than time them.
const Workload& probe_workload(const std::string& name);

/// That workload, with some of its parameters set.
Job probe_job(const std::string& name, const Params& params = {});

}  // namespace cc
