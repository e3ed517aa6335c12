// Runs one trial in a worker. It takes all the cases through each stage together: sizing, tuning,
// compiling, verifying, warming up, timing and counting. Read this first to see how a number is
// made.
#pragma once

#include "harness/execute/session_pool.hpp"
#include "harness/results/row.hpp"

namespace cc {

enum class Stage : std::uint8_t {
  starting,
  sizing,
  tuning,
  compiling,
  verifying,
  warming_up,
  timing,
  counting
};
constexpr auto spellings(Stage) {
  return std::array{"starting",  "sizing",     "tuning", "compiling",
                    "verifying", "warming up", "timing", "counting"};
}

/// Hears how a trial goes. Cases go by their place in it.
struct CaseListener {
  std::function<void(std::size_t, Stage)> announce;
  std::function<void(const Candidate&)> try_candidate;
  std::function<void(std::size_t, const Row&)> deliver;
};

/// Delivers a row for each case. After DeviceLost it delivers that case's row and throws, and the
/// process must not use a device again.
void run_trial(SessionPool& pool, const Trial& trial, const RunOptions& options,
               const CaseListener& listener);

}  // namespace cc
