#include "harness/execute/gpu_clock.hpp"

#include <algorithm>

#include "backends/monitors/nvml.hpp"
#include "harness/execute/batch_scheduler.hpp"

namespace cc {

std::optional<double> clock_mhz(const DeviceSession& session) {
  if (!session.nvml) return std::nullopt;
  return nvml_clock_mhz(session.nvml->index);
}

bool is_throttling(std::span<const double> clocks_mhz) {
  return !clocks_mhz.empty() && std::ranges::min(clocks_mhz) < 0.95 * std::ranges::max(clocks_mhz);
}

void raise_clock(DeviceSession& session) {
  if (session.info().is_cpu) return;
  const auto is_up = [&] {
    const auto now = clock_mhz(session);
    return now && *now >= 0.98 * session.busy_clock_mhz.value_or(session.nvml->clock_mhz);
  };
  if (is_up()) return;

  Contents contents;
  LoadedJob loaded(session, {}, contents);
  loaded.load(session.probe_job("spin"));
  loaded.restore();
  BatchScheduler scheduler(loaded);
  scheduler.calibrate(Seconds(0.01));
  const Seconds patience(clock_mhz(session) ? 3 : 0.05);
  for (Seconds spent{}; spent < patience && !is_up();)
    spent += scheduler.sample().host * scheduler.iterations();
  // Many cards never reach the clock that they give as their highest.
  if (!is_up()) session.busy_clock_mhz = clock_mhz(session);
}

}  // namespace cc
