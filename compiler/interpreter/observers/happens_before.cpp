#include "compiler/interpreter/observers/happens_before.hpp"

namespace cc::check {
namespace {

constexpr std::size_t most_early_reads = std::size_t{1} << 20U;

std::uint64_t repeater_key(const Cell& cell, Lane lane) { return scramble(cell.name) + lane; }

}  // namespace

void Ordering::begin_dispatch(std::size_t number, std::uint32_t& clock, const Program& program) {
  clock_ = &clock;
  dispatch_ = number;
  dispatch_start_ = tick();
  subgroup_size_ = program.subgroup_size;
  groups_.clear();
  subgroup_barriers_.assign(program.lanes(), 0);
  acquired_.resize(program.lanes());
  released_.assign(program.lanes(), {});
}

void Ordering::begin_group(std::size_t group) {
  group_start_ = tick();
  groups_.push_back({.start = group_start_, .group = group});
  barrier_line_ = 0;
  std::ranges::fill(acquired_, 0);
  if (!repeaters_.empty()) repeaters_ = std::unordered_set<std::uint64_t>();
}

void Ordering::barrier(Line line) {
  barrier_ = tick();
  barrier_line_ = line;
  std::ranges::fill(acquired_, std::ranges::max(acquired_));
  if (!repeaters_.empty()) repeaters_ = std::unordered_set<std::uint64_t>();
}

void Ordering::subgroup_barrier(std::span<const Lane> lanes) {
  const std::uint32_t now = tick();
  for (const Lane lane : lanes) subgroup_barriers_[lane] = now;
}

void Ordering::fence(bool covers_buffers) {
  any_fence_ = tick();
  if (covers_buffers) buffer_fence_ = any_fence_;
}

void Ordering::release(Lane lane) {
  if (buffer_fence_ > group_start_) groups_.back().released = buffer_fence_;
  if (released_[lane].fence != any_fence_)
    released_[lane] = {.fence = any_fence_, .handover = ++handovers_};
}

const Ordering::GroupRecord& Ordering::group_of(const Access& access) const {
  return *std::prev(std::ranges::upper_bound(groups_, access.tick, {}, &GroupRecord::start));
}

bool Ordering::is_ordered(const Cell& cell, const Access& earlier, Lane lane,
                          bool needs_fence) const {
  if (earlier.tick < (cell.is_shared ? group_start_ : dispatch_start_)) return true;
  if (earlier.tick >= group_start_) {
    if (earlier.lane == lane) return true;
    if (earlier.tick < barrier_ && (!needs_fence || cell.is_shared || earlier.tick < buffer_fence_))
      return true;
    if (earlier.tick < subgroup_barriers_[lane] &&
        earlier.lane / subgroup_size_ == lane / subgroup_size_)
      return true;
    const Release& release = released_[earlier.lane];
    return earlier.tick < release.fence && release.handover < acquired_[lane];
  }
  return acquired_[lane] != 0 && earlier.tick < group_of(earlier).released;
}

void Ordering::remember(const Cell& cell, std::array<Access, 2>& list, const Access& access) const {
  // What more accesses could race with is the better one to keep: one from an earlier group, and
  // a plain one rather than an atomic one.
  const std::uint32_t since = cell.is_shared ? std::max(group_start_, barrier_) : dispatch_start_;
  const auto worth = [&](const Access& earlier) {
    if (earlier.tick < since) return 0;
    const bool outlasts = earlier.manner == Manner::plain && access.manner != Manner::plain;
    if (!outlasts && is_ordered(cell, earlier, access.lane, false)) return 0;
    return 1 + (earlier.tick < group_start_ ? 1 : 0) + (earlier.manner == Manner::plain ? 2 : 0);
  };
  if (const int last = worth(list[0]); last != 0 && last >= worth(list[1])) list[1] = list[0];
  list[0] = access;
}

Rival Ordering::rival(const Access& access) const {
  Rival::Gap gap = access.tick < barrier_ ? Rival::Gap::no_memory_barrier : Rival::Gap::no_barrier;
  if (access.tick < group_start_) gap = Rival::Gap::other_group;
  return {.group = group_of(access).group,
          .lane = access.lane,
          .line = access.line,
          .manner = access.manner,
          .gap = gap};
}

std::uint64_t Ordering::early_key(const Cell& cell, std::uint32_t tick) const {
  return scramble(scramble(cell.name) + (dispatch_ << 32U) + (tick - dispatch_start_));
}

std::optional<Rival> Ordering::read(const Cell& cell, Lane lane, Line line, Manner manner) {
  for (const Access& write : cell.history->writes) {
    if (manner != Manner::plain && write.manner != Manner::plain) continue;
    if (is_ordered(cell, write, lane, write.manner == Manner::plain)) continue;
    if (!repeaters_.contains(repeater_key(cell, lane))) return rival(write);
  }
  if (manner != Manner::plain) return std::nullopt;
  const Access access{.tick = *clock_, .line = line, .lane = lane, .manner = manner};
  remember(cell, cell.history->reads, access);
  if (!known_) return std::nullopt;
  const auto early = early_->find(early_key(cell, *clock_));
  if (early == early_->end() ||
      (early->second.lane == lane && early->second.group == groups_.back().group))
    return std::nullopt;
  return early->second;
}

void Ordering::suspect_reads(const Cell& cell, const Access& write) {
  for (const Access& read : cell.history->reads) {
    if (known_ || early_->size() == most_early_reads || is_ordered(cell, read, write.lane, false))
      continue;
    Rival writer = rival(write);
    if (read.tick < group_start_) writer.gap = Rival::Gap::other_group;
    early_->try_emplace(early_key(cell, read.tick), writer);
  }
}

std::optional<Rival> Ordering::write(const Cell& cell, Lane lane, Line line, Manner manner,
                                     bool changes) {
  const Access access{.tick = *clock_, .line = line, .lane = lane, .manner = manner};
  std::array<Access, 2>& writes = cell.history->writes;
  std::optional<Rival> other;
  for (const Access& write : writes) {
    if (other || is_ordered(cell, write, lane, false)) continue;
    const bool either_atomic = manner == Manner::atomic || write.manner == Manner::atomic;
    if (either_atomic && manner != Manner::plain && write.manner != Manner::plain) continue;
    // The one that drew the last ticket may reset the counter.
    if (write.manner == Manner::atomic && acquired_[lane] != 0 && !cell.is_shared) continue;
    if (!either_atomic && !changes && &write == writes.data()) {
      // Writing what another has written changes nothing, in whichever order they come.
      if (write.tick >= group_start_) repeaters_.insert(repeater_key(cell, write.lane));
      repeaters_.insert(repeater_key(cell, lane));
      remember(cell, writes, access);
      return std::nullopt;
    }
    if (changes || either_atomic) other = rival(write);
  }
  suspect_reads(cell, access);
  remember(cell, writes, access);
  return other;
}

}  // namespace cc::check
