// Pairs the cases of two runs and judges each pair, for `compare diff` and --watch.
#pragma once

#include "harness/results/comparison.hpp"
#include "harness/results/results.hpp"

namespace cc {

struct CaseDiff {
  enum class Verdict : std::uint8_t {
    only_old,
    only_new,
    neither_ok,
    broken,
    fixed,
    lost_check,  ///< An output that was verified is now unchecked.
    faster,
    within_floor,
    slower,      ///< Surely, but not past the threshold.
    over,        ///< Surely past the threshold.
    undecided,   ///< The median is past it but may be noise, or the times are not comparable.
    other_work,  ///< The parameters differ, and no cost allows for that.
  };

  const Row* before = nullptr;
  const Row* after = nullptr;
  Verdict verdict = Verdict::only_old;
  std::optional<Change> change;

  /// Whether it has vanished or lost its check.
  bool is_loss() const;
  /// Whether it makes --fail-above exit 1.
  bool fails() const;
};

struct Diff {
  const Results* before = nullptr;
  const Results* after = nullptr;
  double threshold_percent = 0;
  std::vector<CaseDiff> cases;

  std::size_t paired() const;
  /// The cases that stopped being ok or are surely over the threshold.
  std::size_t regressions() const;
  /// Those that may be either side of it.
  std::size_t unjudged() const;
  /// Those that have vanished or lost their check.
  std::size_t losses() const;
  /// Whether --fail-above exits 1.
  bool fails() const;
};

/// Pairs cases by workload, API, device and what was requested, or has that value by default.
Diff diff_results(const Results& before, const Results& after, double threshold_percent);

}  // namespace cc
