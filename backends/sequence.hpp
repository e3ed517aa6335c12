// A Sequence is a Plan that a back end has prepared for its API. The harness runs it in batches,
// and gets the device's timestamps and the host's times back for each.
#pragma once

#include "backends/plan.hpp"
#include "support/stopwatch.hpp"

namespace cc {

/// Commands [first, first + count) of a plan, `repeats` times over.
struct Batch {
  std::size_t first = 0;
  std::size_t count = 0;
  std::size_t repeats = 1;
  std::size_t stamps = 0;  ///< An index into the timer's placements.

  std::size_t size() const { return count * repeats; }
  /// The command that runs at one position in the batch.
  std::size_t at(std::size_t position) const { return first + (position % count); }
  bool operator==(const Batch&) const = default;
};

struct Timing {
  std::uint64_t start_ticks = 0;
  std::uint64_t end_ticks = 0;
  Seconds host_time{};   ///< From handing the batch over until it is known to be done.
  Seconds issue_time{};  ///< Spent in the calls that record and submit it.
};

/// A plan made ready to run. It refers to the plan's programs and storage.
class Sequence : public NonCopyable {
public:
  /// No queue can reach pageable memory, so a copy to or from it must be a batch of its own. The
  /// host makes it, and there are no ticks.
  Timing run(const Batch& batch);

protected:
  explicit Sequence(Plan plan) : plan_(std::move(plan)) {}

  virtual Timing submit(const Batch& batch) = 0;

  Plan plan_;
};

}  // namespace cc
