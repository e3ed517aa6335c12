#include "support/os/platform.hpp"

#include <algorithm>
#include <thread>
#include <vector>

namespace cc {

double free_cpu_share() {
  const CpuUsage before = cpu_usage();
  const Seconds span = std::max(Seconds{0.04}, 10 * before.resolution);
  const Stopwatch stopwatch;
  std::vector<std::jthread> spinners;
  spinners.reserve(static_cast<std::size_t>(before.cores));
  for (int core = 0; core < before.cores; ++core) {
    spinners.emplace_back([&] {
      while (stopwatch.elapsed() < span) {
      }
    });
  }
  spinners.clear();
  return (cpu_usage().used - before.used) / before.cores / span;
}

}  // namespace cc
