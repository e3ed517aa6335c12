#include "harness/execute/timer_test.hpp"

#include <fmt/core.h>

#include "support/error.hpp"
#include "support/text.hpp"

namespace cc {
namespace {

std::string judge(const Elapsed& brief, const Elapsed& longer, double longer_dispatches) {
  if (longer.device < 2 * brief.device && longer.host > 2.5 * brief.host) {
    return fmt::format(
        "its readings do not grow with the work ({} and then {} for four times as much)",
        format_time(brief.device.count() * 1e9), format_time(longer.device.count() * 1e9));
  }
  if (agrees_with_host(longer, longer_dispatches, 0.85)) return "";
  return fmt::format("it read {} where the host clock read {}",
                     format_time(longer.device.count() * 1e9),
                     format_time(longer.host.count() * 1e9));
}

}  // namespace

bool agrees_with_host(const Elapsed& batch, double dispatches, double share) {
  // Submitting and waking take time that the device does not see.
  constexpr Seconds overhead{200e-6};
  // So does issuing, but a driver that takes long over it is doing the work in those calls.
  const Seconds issuing = std::min(batch.issue, dispatches * Seconds(50e-6));
  const Seconds least = std::max(share * (batch.host - issuing), 0.1 * batch.host) - overhead;
  return batch.device > Seconds{} && batch.device >= least && batch.device <= 1.05 * batch.host;
}

TimerTest test_timer(DeviceSession& session) {
  Contents contents;
  LoadedJob loaded(session, {}, contents);
  loaded.load(session.probe_job("spin"));
  loaded.restore();
  Batch batch{.count = 1};
  const bool is_slow = loaded.run(batch).host > Seconds(1);
  // Under a shim that stands in for a GPU, even a round trip through staging memory would pass.
  const Bytes counts = loaded.read(loaded.job().resource("counts"));
  if (std::ranges::any_of(loaded.job().resources,
                          [&](const Resource& each) { return counts == contents.initial(each); }))
    throw Error("the driver accepts work but executes nothing, so nothing is timed");
  if (session.traits().timer.valid_bits == 0) return {.fault = "the device has none"};
  // An emulator would spend a case's whole timeout on the dispatches that follow.
  if (is_slow) {
    loaded.load(session.probe_job("spin", {{"steps", 1024}, {"n", 64}}));
    loaded.restore();
  }
  while (loaded.run(batch).host < Seconds(2e-3) && batch.repeats < 1024) batch.repeats *= 2;
  TimerTest test;
  // A busy host can spoil one attempt; a bad timer spoils all.
  for (int attempt = 0; attempt < 5; ++attempt) {
    test.brief = loaded.run(batch);
    test.longer = loaded.run({.count = 1, .repeats = 4 * batch.repeats});
    test.fault = judge(test.brief, test.longer, 4.0 * static_cast<double>(batch.repeats));
    if (test.fault.empty()) break;
  }
  return test;
}

const std::string& timer_fault(DeviceSession& session) {
  if (!session.timer_fault) session.timer_fault = test_timer(session).fault;
  return *session.timer_fault;
}

}  // namespace cc
