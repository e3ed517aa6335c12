#pragma once

// Which accesses to memory a shader has put in order, and the races between the rest.

#include <span>
#include <unordered_map>
#include <unordered_set>

#include "compiler/interpreter/program/program.hpp"

namespace cc::check {

enum class Manner : std::uint8_t { plain, by_volatile, atomic };

struct Access {
  std::uint32_t tick = 0;
  Line line : 16;
  Lane lane : 11;
  Manner manner : 2;
};

inline constexpr std::size_t most_lanes = std::size_t{1} << 11U;
inline constexpr std::size_t most_lines = std::size_t{1} << 16U;

/// What is remembered of one cell of memory: of each kind of access, the last, and one before it
/// that nothing has ordered.
struct History {
  std::array<Access, 2> writes;
  std::array<Access, 2> reads;
};

struct Cell {
  History* history = nullptr;
  std::uint64_t name = 0;  ///< Tells it from all others in a dispatch.
  bool is_shared = false;
};

/// The other side of a race.
struct Rival {
  enum class Gap : std::uint8_t { no_barrier, no_memory_barrier, other_group };

  std::size_t group = 0;
  Lane lane = 0;
  Line line = 0;
  Manner manner = Manner::plain;
  Gap gap = Gap::no_barrier;
};

/// The reads that a later write raced with, by dispatch, cell and time. Only a second run can
/// follow such a value to see whether it is used.
using EarlyReads = std::unordered_map<std::uint64_t, Rival>;

/// Its clock ticks at each barrier and fence, and at the start of each group.
class Ordering {
public:
  /// With `known`, reads are held to `early`. Otherwise it is filled in.
  Ordering(EarlyReads& early, bool known) : early_(&early), known_(known) {}

  /// A clock goes on from where the last left off, so that no history has to be cleared.
  void begin_dispatch(std::size_t number, std::uint32_t& clock, const Program& program);
  void begin_group(std::size_t group);

  void barrier(Line line);
  void subgroup_barrier(std::span<const Lane> lanes);
  void fence(bool covers_buffers);
  /// An atomic or volatile write, which hands over what a fence has finished to those that acquire
  /// after it.
  void release(Lane lane);
  /// An atomic or volatile read.
  void acquire(Lane lane) { acquired_[lane] = ++handovers_; }
  Line last_barrier() const { return barrier_line_; }

  /// The write that this one races with, if any.
  std::optional<Rival> read(const Cell& cell, Lane lane, Line line, Manner manner);
  std::optional<Rival> write(const Cell& cell, Lane lane, Line line, Manner manner, bool changes);

private:
  /// A lane's first release after a fence.
  struct Release {
    std::uint32_t fence = 0;
    std::size_t handover = 0;
  };

  struct GroupRecord {
    std::uint32_t start = 0;
    std::uint32_t released = 0;
    std::size_t group = 0;
  };

  std::uint32_t tick() { return ++*clock_; }
  const GroupRecord& group_of(const Access& access) const;
  bool is_ordered(const Cell& cell, const Access& earlier, Lane lane, bool needs_fence) const;
  void remember(const Cell& cell, std::array<Access, 2>& list, const Access& access) const;
  Rival rival(const Access& access) const;
  std::uint64_t early_key(const Cell& cell, std::uint32_t tick) const;
  void suspect_reads(const Cell& cell, const Access& write);

  EarlyReads* early_;
  bool known_;
  std::uint32_t* clock_ = nullptr;
  std::size_t dispatch_ = 0;
  std::uint32_t subgroup_size_ = 1;
  std::uint32_t dispatch_start_ = 0;
  std::uint32_t group_start_ = 0;
  std::uint32_t barrier_ = 0;
  std::uint32_t any_fence_ = 0;
  std::uint32_t buffer_fence_ = 0;
  Line barrier_line_ = 0;
  std::vector<GroupRecord> groups_;
  std::size_t handovers_ = 0;  ///< Puts releases and acquisitions in order.
  // By lane:
  std::vector<std::uint32_t> subgroup_barriers_;
  std::vector<std::size_t> acquired_;
  std::vector<Release> released_;
  /// The cells and lanes of writes that repeated another's value since the last barrier.
  std::unordered_set<std::uint64_t> repeaters_;
};

}  // namespace cc::check
