#include "harness/execute/loop_test.hpp"

#include "harness/execute/loaded_job.hpp"

namespace cc {

std::optional<double> loop_cap(DeviceSession& session) {
  Contents contents;
  LoadedJob loaded(session, {}, contents);
  loaded.load(session.probe_job("spin", {{"steps", tested_iterations}, {"n", 64}}));
  loaded.restore();
  loaded.run({.count = 1});
  std::array<std::uint32_t, 64> counts{};
  loaded.read(loaded.job().resource("counts"), std::as_writable_bytes(std::span(counts)));
  const double made = std::ranges::min(counts);
  return made == tested_iterations ? std::nullopt : std::optional(made);
}

}  // namespace cc
