#pragma once

// An instruction's accesses to memory that other invocations can reach.

#include "compiler/interpreter/ops/builder.hpp"

namespace cc::check {

/// Tells the group's ordering of each access, and turns a race into a mark or a finding.
class Watch {
public:
  /// What goes into an event, for `name_part` to name a scalar or a texel by.
  using Where = std::array<Word, 5>;

  /// `verb` is "read", "written" or "updated".
  Watch(Builder& out, const std::string& variable, Manner manner, const char* verb,
        const std::function<std::string(const Where&)>& name_part);

  /// Each read gives the mark of what is read.
  Mark read(Group& group, Resource& resource, const Range& bytes, Lane lane,
            const Where& where) const;
  Mark read_shared(Group& group, std::size_t scalar, Lane lane) const;

  /// They come before the write itself. `mark` is that of what is stored, which is reported.
  void write(Group& group, Resource& resource, const Range& bytes, Lane lane, const Where& where,
             bool changes, Mark mark) const;
  /// Returns whether it raced.
  bool write_shared(Group& group, std::size_t scalar, Lane lane, bool changes) const;

  Line line() const { return stored_.line; }

  /// Reports the mark of an address that is written, and returns that of whatever is there.
  Mark settle_address(Group& group, Mark mark, Lane lane) const;

private:
  Use stored_;
  Manner manner_;
  std::uint32_t site_;
};

/// For a pointer into shared memory or a resource. Its `Where` is a scalar's number, or an offset.
Watch watch_for(Builder& out, const Pointer& pointer, Manner manner, const char* verb);

/// The binding and the index that a lane has for a pointer, which are an operation's first inputs.
struct Address {
  Resource* resource = nullptr;  ///< Null for shared memory.
  std::size_t offset = 0;        ///< In what is bound.
  bool is_valid = false;
  Mark mark = 0;
};

/// Finds a pointer's addresses as the group runs.
class Addressing {
public:
  /// What the pointer leads to ends at `end`.
  Addressing(const Pointer& pointer, std::size_t end)
      : is_shared_(pointer.space == Pointer::Space::group), end_(end) {}

  static std::vector<Slot> inputs(Builder& out, const Pointer& pointer) {
    const Slot zero = out.constant(0).slot;
    return {pointer.space == Pointer::Space::group ? zero : pointer.binding,
            pointer.index.value_or(zero)};
  }

  Address find(Group& group, const Operation& self, Line line, Lane lane) const {
    const Word binding = group.row(self.in[0])[lane];
    Address address{.resource = is_shared_ ? nullptr : &group.resource(binding),
                    .offset = group.row(self.in[1])[lane]};
    address.is_valid =
        binding < outside &&
        address.offset + end_ <= (is_shared_ ? group.shared.size() : address.resource->reach.count);
    if ((group.mark(self.in[0], lane) | group.mark(self.in[1], lane)) != 0)
      address.mark = group.used_mark(std::span(self.in).first(2), lane, line);
    return address;
  }

  /// A doubt about where something is written is a finding at once.
  Address find_target(Group& group, const Operation& self, const Watch& watch, Lane lane) const {
    Address address = find(group, self, watch.line(), lane);
    if (address.mark != 0) address.mark = watch.settle_address(group, address.mark, lane);
    return address;
  }

private:
  bool is_shared_;
  std::size_t end_;
};

}  // namespace cc::check
