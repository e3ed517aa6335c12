// Runs one workgroup at a time, with its invocations in lockstep as a GPU's subgroup would be.
// Each value is a row with one word for each invocation, and an operation takes the active ones.
#pragma once

#include <queue>

#include "compiler/interpreter/machine/observer.hpp"
#include "compiler/interpreter/machine/variation.hpp"

namespace cc::interpreter {

/// Some of a workgroup's invocations, in rising order.
struct Lanes {
  std::vector<Lane> list;

  /// Calls `visit(lane)` for each, in a form that compilers can vectorise where there is no gap.
  template <typename Visit>
  void each(const Visit& visit) const {
    const std::size_t first = list.front();
    const std::size_t end = first + list.size();
    if (end == list.back() + 1U) {
      for (std::size_t lane = first; lane < end; ++lane) visit(lane);
    } else {
      for (const std::size_t lane : list) visit(lane);
    }
  }
};

struct SharedScalar {
  Word value = 0;
  Poison poison = 0;
};

/// Where a workgroup was given up: the loop that had made the most iterations.
struct Stop {
  SourceLineId line = 0;
  std::size_t iterations = 0;
  Lane lane = 0;
};

/// Runs the workgroups of one program, one at a time and with their invocations in step.
class Workgroup {
public:
  Workgroup(const Program& program, const Variation& variation, const Observers& observers,
            Findings& findings);

  void bind(std::size_t dispatch, const Size3& groups, std::vector<Resource> resources);
  /// Gives up once it has cost more than `limit`.
  std::optional<Stop> run(std::size_t group, std::size_t limit);

  // For operations:

  const Program& program() const { return *program_; }
  const Lanes& lanes() const { return lanes_; }
  /// The active lanes, with those that one lane stands for in a uniform loop.
  const Lanes& represented() const { return uniform_until_ ? represented_ : lanes_; }
  Word* row(Slot slot) { return &words_[slot * width_]; }
  /// A row that no slot has.
  Word* scratch() { return row(static_cast<Slot>(program_->slots)); }
  Resource& resource(Word binding) { return resources_[binding < resources_.size() ? binding : 0]; }

  Poison poison(Slot slot, std::size_t lane) const {
    return has_poison_[slot] != 0 ? poison_[(slot * width_) + lane] : 0;
  }
  void set_poison(Slot slot, std::size_t lane, Poison poison);
  /// In the active lanes, as for the next three.
  void clear_poison(Slot slot);
  void unset(Slot slot, Poison poison);
  bool is_poisoned(std::span<const Slot> slots) const;
  void copy(Slot from, Slot to);
  /// The poison of what a line computes from these.
  Poison used_poison(std::span<const Slot> slots, Lane lane, SourceLineId line);

  const Variation& variation;
  std::vector<SharedScalar> shared;
  const Observers& observers;
  PoisonTracker tracker;
  std::size_t cost = 0;  ///< Of all workgroups so far, in additions.
  bool has_read_unknown = false;
  std::uint32_t most_loop_iterations = 0;  ///< That any one invocation has made, in all its loops.

private:
  void set_built_ins(std::size_t group);
  /// Runs the invocations from `first` up to `end` until they have all returned.
  std::optional<Stop> run_lanes(std::size_t first, std::size_t end, std::size_t limit);
  void branch(std::uint32_t from);
  void send(std::uint32_t from, std::uint32_t to, std::vector<Lane>& lanes);
  Stop longest_loop(std::uint32_t block) const;
  void keep_one_lane();
  /// Narrows the active lanes to one at the start of a uniform loop, and widens them at its end.
  void follow_uniform_loop(std::uint32_t block);

  const Program* program_;
  std::size_t width_;
  std::vector<Size3> local_ids_;  ///< By lane.
  std::vector<Word> words_;
  std::vector<Poison> poison_;
  std::vector<std::uint8_t> has_poison_;  ///< By slot. If it is 0, the slot has no poison.
  std::size_t dispatch_ = 0;
  Size3 groups_ = {};
  std::vector<Resource> resources_;

  Lanes lanes_;
  Lanes represented_;
  std::optional<std::uint32_t>
      uniform_until_;  ///< The merge block of the uniform loop that is running.
  std::vector<std::vector<Lane>> waiting_;  ///< By block, as `iterations_` is.
  std::vector<std::size_t> iterations_;
  std::vector<std::uint32_t> loop_iterations_;  ///< By lane.
  std::priority_queue<std::uint32_t, std::vector<std::uint32_t>, std::greater<>> pending_;
  std::vector<std::vector<Lane>> parted_;
  std::vector<Lane> merged_;
};

}  // namespace cc::interpreter
