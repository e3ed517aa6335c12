// glslang loads a variable each time that it is named. Reading the variable in place, and reusing
// the slots of values that are done with, keeps a workgroup's working set small.

#include <unordered_set>

#include "compiler/interpreter/ops/families.hpp"

namespace cc::interpreter {
namespace {

bool is_temporary(Slot slot) { return (slot & Builder::temporary_bit) != 0; }

/// Calls `visit` with each slot that the block reads, by reference.
void each_input(Block& block, const std::function<void(Slot&)>& visit) {
  for (Operation& operation : block.operations) std::ranges::for_each(operation.in, visit);
  if (block.selector) visit(*block.selector);
}

void read_in_place(Block& block) {
  struct Source {
    Slot slot = 0;
    std::size_t copied = 0;
  };
  std::unordered_map<Slot, Source> sources;
  std::unordered_map<Slot, std::size_t> written;
  std::size_t now = 0;
  std::size_t all_written = 0;
  const auto source_of = [&](Slot slot) {
    const auto source = sources.find(slot);
    return source != sources.end() &&
                   source->second.copied > std::max(all_written, written[source->second.slot])
               ? source->second.slot
               : slot;
  };
  for (Operation& operation : block.operations) {
    ++now;
    // An operation may write its outputs before it has read all of its inputs.
    for (const Slot slot : operation.out) written[slot] = now;
    if (operation.stores_by_index) all_written = now;
    std::ranges::transform(operation.in, operation.in.begin(), source_of);
    for (std::size_t i = 0; operation.is_copy && i < operation.out.size(); ++i) {
      if (is_temporary(operation.out[i]))
        sources[operation.out[i]] = {.slot = operation.in[i], .copied = now};
    }
  }
  if (block.selector) block.selector = source_of(*block.selector);
}

void drop_unread_copies(Program& program) {
  std::unordered_set<Slot> read;
  for (Block& block : program.blocks) each_input(block, [&](Slot& slot) { read.insert(slot); });
  for (Block& block : program.blocks) {
    for (Operation& copy : block.operations) {
      if (!copy.is_copy) continue;
      std::size_t kept = 0;
      for (std::size_t i = 0; i < copy.out.size(); ++i) {
        if (is_temporary(copy.out[i]) && !read.contains(copy.out[i])) continue;
        copy.in[kept] = copy.in[i];
        copy.out[kept++] = copy.out[i];
      }
      copy.in.resize(kept);
      copy.out.resize(kept);
      copy.weight = static_cast<std::uint32_t>(kept);
    }
    std::erase_if(block.operations, [](const Operation& operation) {
      return operation.is_copy && operation.out.empty();
    });
  }
}

using Numbering = std::unordered_map<Slot, Slot>;

/// Gives a slot of its own to each temporary that outlives its block.
Numbering number_lasting(Program& program) {
  Numbering lasting;
  for (Block& block : program.blocks) {
    std::unordered_set<Slot> own;
    for (const Operation& operation : block.operations)
      own.insert(operation.out.begin(), operation.out.end());
    each_input(block, [&](Slot& slot) {
      if (is_temporary(slot) && !own.contains(slot) &&
          lasting.try_emplace(slot, program.slots).second)
        ++program.slots;
    });
  }
  return lasting;
}

/// Returns how many slots from `first` on it took.
std::size_t number_block(Block& block, const Numbering& lasting, Slot first) {
  std::unordered_map<Slot, std::size_t> reads;
  each_input(block, [&](Slot& slot) { ++reads[slot]; });
  Numbering local;
  std::vector<Slot> spare;
  Slot next = first;
  const auto number = [&](Slot slot) {
    if (!is_temporary(slot)) return slot;
    if (lasting.contains(slot)) return lasting.at(slot);
    if (local.contains(slot)) return local.at(slot);
    if (spare.empty()) spare.push_back(next++);
    local[slot] = spare.back();
    spare.pop_back();
    return local.at(slot);
  };
  for (Operation& operation : block.operations) {
    std::vector<Slot> done;
    for (Slot& slot : operation.out) {
      if (!reads.contains(slot)) done.push_back(slot);
      slot = number(slot);
    }
    for (Slot& slot : operation.in) {
      if (--reads.at(slot) == 0) done.push_back(slot);
      slot = number(slot);
    }
    for (const Slot slot : done) {
      if (local.contains(slot)) spare.push_back(local.at(slot));
    }
  }
  if (block.selector) block.selector = number(*block.selector);
  return next - first;
}

}  // namespace

void assign_slots(Program& program) {
  std::ranges::for_each(program.blocks, read_in_place);
  drop_unread_copies(program);
  const Numbering lasting = number_lasting(program);
  for (Block& block : program.blocks)
    program.local_slots = std::max(program.local_slots,
                                   number_block(block, lasting, static_cast<Slot>(program.slots)));
  program.slots += program.local_slots;
}

}  // namespace cc::interpreter
