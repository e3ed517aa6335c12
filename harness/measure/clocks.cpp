#include "harness/measure/clocks.hpp"

#include "backends/nvml.hpp"
#include "harness/measure/pacer.hpp"
#include "harness/measure/timer.hpp"

namespace cc {

std::optional<double> clock_mhz(const Station& station) {
  if (!station.monitor || station.monitor->is_cpu) return std::nullopt;
  return nvml_clock_mhz(station.monitor->index);
}

void raise_clock(Station& station) {
  if (station.info().is_cpu) return;
  const auto is_up = [&] {
    const auto now = clock_mhz(station);
    return now && *now >= 0.98 * station.busy_clock_mhz.value_or(station.monitor->clock_mhz);
  };
  if (is_up()) return;

  Contents contents;
  Rig rig(station, {}, contents);
  rig.load(probe_job("spin"));
  rig.restore();
  Pacer pacer(rig);
  pacer.calibrate(Seconds(0.01));
  const Seconds patience(clock_mhz(station) ? 3 : 0.05);
  for (Seconds spent{}; spent < patience && !is_up();)
    spent += pacer.sample().host * pacer.iterations();
  // Many cards never reach the clock that they give as their highest.
  if (!is_up()) station.busy_clock_mhz = clock_mhz(station);
}

}  // namespace cc
