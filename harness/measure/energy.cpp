#include "harness/measure/energy.hpp"

#include <algorithm>
#include <atomic>
#include <thread>
#include <vector>

namespace cc {
namespace {

constexpr std::size_t fewest_steps = 5;
/// A step is seen up to a few milliseconds late, which is then about 1% of the span.
constexpr Seconds shortest_span{0.35};
constexpr Seconds longest_wait{2};

/// Without the steps at either end that the watcher, held up, may have seen much later than others.
std::span<const EnergyStep> between_prompt_steps(std::span<const EnergyStep> steps) {
  if (steps.empty()) return steps;
  const Seconds limit =
      std::ranges::min(steps, {}, &EnergyStep::unwatched).unwatched + Seconds{0.01};
  while (steps.front().unwatched > limit) steps = steps.subspan(1);
  while (steps.back().unwatched > limit) steps = steps.first(steps.size() - 1);
  return steps;
}

}  // namespace

std::optional<double> mean_watts(std::span<const EnergyStep> steps) {
  steps = between_prompt_steps(steps);
  if (steps.size() < fewest_steps) return std::nullopt;
  const Seconds span = steps.back().time - steps.front().time;
  const double joules = steps.back().joules - steps.front().joules;
  return span < shortest_span || joules <= 0 ? std::nullopt : std::optional(joules / span.count());
}

std::optional<Energy> measure_energy(const std::function<std::optional<double>()>& read_joules,
                                     const std::function<std::size_t()>& work) {
  if (!read_joules()) return std::nullopt;
  const Stopwatch stopwatch;
  std::vector<EnergyStep> steps;
  std::atomic<bool> has_enough = false;
  std::jthread watcher([&](const std::stop_token& stop) {
    Seconds last_asked = stopwatch.elapsed();
    // What came before the first step is partly another case's.
    for (auto last = read_joules(); !stop.stop_requested() && !mean_watts(steps);) {
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
      const Seconds asked = stopwatch.elapsed();
      const std::optional<double> now = read_joules();
      const Seconds seen = stopwatch.elapsed();
      if (now && last && now != last)
        steps.push_back({.time = seen, .joules = *now, .unwatched = seen - last_asked});
      last = now;
      last_asked = asked;
    }
    has_enough = true;
  });
  std::size_t iterations = 0;
  while (!has_enough && stopwatch.elapsed() < longest_wait) iterations += work();
  const Seconds busy = stopwatch.elapsed();
  watcher.request_stop();
  watcher.join();
  const std::optional<double> watts = mean_watts(steps);
  if (!watts || iterations == 0) return std::nullopt;
  return Energy{.joules = *watts * busy.count() / static_cast<double>(iterations), .watts = *watts};
}

}  // namespace cc
