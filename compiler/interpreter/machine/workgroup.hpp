// Runs one workgroup at a time, with its invocations in lockstep as a GPU's subgroup would be.
// Each value is a row with one word for each invocation, and an operation takes the active ones.
#pragma once

#include <queue>

#include "compiler/interpreter/machine/texture.hpp"
#include "compiler/interpreter/machine/variation.hpp"
#include "compiler/interpreter/observers/poison.hpp"

namespace cc::check {

/// Some of a group's invocations, in rising order.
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

/// A binding during one dispatch.
struct Resource {
  Bound bound;
  Range reach;
  std::optional<Texture> texture;
  bool is_watched = false;     ///< The dispatch may write what it reaches.
  std::size_t cell_shift = 2;  ///< Races are told apart in cells of 2 to this power bytes.
  std::uint64_t number = 0;    ///< Of its memory, from 1.
};

struct SharedScalar {
  Word value = 0;
  Mark mark = 0;
  History history = {};
};

/// A group that was given up, and the loop that it had turned most.
struct Stop {
  Line line = 0;
  std::size_t turns = 0;
  Lane lane = 0;
};

/// Runs the groups of one program, one at a time and with their invocations in step.
class Group {
public:
  Group(const Program& program, const Variation& variation, Ordering& ordering, Findings& findings);

  void bind(std::size_t dispatch, const Size3& groups, std::vector<Resource> resources);
  /// Gives up once it has cost more than `limit`.
  std::optional<Stop> run(std::size_t group, std::size_t limit);

  // For operations:

  const Program& program() const { return *program_; }
  const Lanes& lanes() const { return lanes_; }
  Word* row(Slot slot) { return &words_[slot * width_]; }
  /// A row that no slot has.
  Word* scratch() { return row(static_cast<Slot>(program_->slots)); }
  Resource& resource(Word binding) { return resources_[binding < resources_.size() ? binding : 0]; }

  Mark mark(Slot slot, std::size_t lane) const {
    return has_marks_[slot] != 0 ? marks_[(slot * width_) + lane] : 0;
  }
  void set_mark(Slot slot, std::size_t lane, Mark mark);
  /// In the active lanes, as for the next three.
  void clear_marks(Slot slot);
  void unset(Slot slot, Mark mark);
  bool is_marked(std::span<const Slot> slots) const;
  void copy(Slot from, Slot to);
  /// The mark of what a line computes from these.
  Mark used_mark(std::span<const Slot> slots, Lane lane, Line line);

  const Variation& variation;
  std::vector<SharedScalar> shared;
  Ordering& ordering;
  Faults faults;
  std::size_t cost = 0;  ///< Of all groups so far, in additions.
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

  const Program* program_;
  std::size_t width_;
  std::vector<Word> words_;
  std::vector<Mark> marks_;
  std::vector<std::uint8_t> has_marks_;  ///< By slot. If 0, its marks mean nothing.
  std::size_t dispatch_ = 0;
  Size3 groups_ = {};
  std::vector<Resource> resources_;

  Lanes lanes_;
  std::vector<std::vector<Lane>> waiting_;  ///< By block, as `turns_` is.
  std::vector<std::size_t> turns_;
  std::vector<std::uint32_t> loop_iterations_;  ///< By lane.
  std::priority_queue<std::uint32_t, std::vector<std::uint32_t>, std::greater<>> pending_;
  std::vector<std::vector<Lane>> parted_;
  std::vector<Lane> merged_;
};

}  // namespace cc::check
