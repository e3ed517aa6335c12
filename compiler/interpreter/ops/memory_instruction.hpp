// The part that loads, stores and atomics have in common, on shared memory, buffers and images. It
// finds each invocation's address, tells the observers of the access, and keeps track of which
// bytes are unknown. The instruction itself then moves the value.
#pragma once

#include "compiler/interpreter/ops/builder.hpp"

namespace cc::interpreter {

class MemoryInstruction {
public:
  /// It completes the site, and adds it to the program. `name_part` names what a race was on.
  MemoryInstruction(Builder& out, AccessSite site,
                    const std::function<std::string(const Where&)>& name_part);

  /// Its place among the program's accesses.
  std::uint32_t index() const { return site_.index; }

  /// Each read gives the poison of what is read.
  Poison read(Workgroup& group, Resource& resource, const Range& bytes, Lane lane,
              const Where& where) const;
  /// The poison of bytes that nothing has written since they were allocated, or else 0.
  Poison unwritten_poison(Workgroup& group, const Resource& resource, const Range& bytes, Lane lane,
                          const Where& where) const;
  Poison read_shared(Workgroup& group, std::size_t scalar, Lane lane) const;

  /// They come before the write itself. `poison` is that of what is stored, which is reported.
  void write(Workgroup& group, Resource& resource, const Range& bytes, Lane lane,
             const Where& where, bool changes, Poison poison) const;
  /// Returns whether an observer has reported it.
  bool write_shared(Workgroup& group, std::size_t scalar, Lane lane, bool changes) const;

  SourceLineId line() const { return stored_.line; }

  /// Reports the poison of an address that is written, and returns that of whatever is there.
  Poison settle_address(Workgroup& group, Poison poison, Lane lane) const;

private:
  ValueUse stored_;
  AccessSite site_;
};

/// For a pointer into shared memory or a resource. Its `Where` is a scalar's number, or an offset.
MemoryInstruction memory_instruction_for(Builder& out, const Pointer& pointer,
                                         AccessKind access_kind, AccessOp op);

/// The binding and the index that a lane has for a pointer, which are an operation's first inputs.
struct Address {
  Resource* resource = nullptr;  ///< Null for shared memory.
  std::size_t offset = 0;        ///< In what is bound.
  bool is_valid = false;
  Poison poison = 0;
};

/// Finds a pointer's addresses as the workgroup runs.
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

  Address find(Workgroup& group, const Operation& self, SourceLineId line, Lane lane) const {
    const Word binding = group.row(self.in[0])[lane];
    Address address{.resource = is_shared_ ? nullptr : &group.resource(binding),
                    .offset = group.row(self.in[1])[lane]};
    address.is_valid =
        binding < outside &&
        address.offset + end_ <= (is_shared_ ? group.shared.size() : address.resource->reach.count);
    if ((group.poison(self.in[0], lane) | group.poison(self.in[1], lane)) != 0)
      address.poison = group.used_poison(std::span(self.in).first(2), lane, line);
    return address;
  }

  /// Poison in where something is written is a finding at once.
  Address find_target(Workgroup& group, const Operation& self, const MemoryInstruction& instruction,
                      Lane lane) const {
    Address address = find(group, self, instruction.line(), lane);
    if (address.poison != 0)
      address.poison = instruction.settle_address(group, address.poison, lane);
    return address;
  }

private:
  bool is_shared_;
  std::size_t end_;
};

}  // namespace cc::interpreter
