#include "backends/plan.hpp"

#include <algorithm>
#include <cstring>

#include "backends/device.hpp"

namespace cc {
namespace {

struct Access {
  const Storage* storage;
  MemoryUse use;
  bool writes;
};

std::vector<Access> accesses_of(const Plan& /*plan*/, const Copy& copy) {
  return {{.storage = copy.from, .use = copy_use(copy.from_part), .writes = false},
          {.storage = copy.to, .use = copy_use(copy.to_part), .writes = true}};
}

std::vector<Access> accesses_of(const Plan& /*plan*/, const Clear& clear) {
  return {{.storage = clear.target, .use = copy_use(clear.part), .writes = true}};
}

std::vector<Access> accesses_of(const Plan& /*plan*/, const Mipmaps& mipmaps) {
  return {{.storage = mipmaps.image, .use = MemoryUse::mipmaps, .writes = true}};
}

std::vector<Access> accesses_of(const Plan& plan, const Dispatch& dispatch) {
  std::vector<Access> accesses;
  const Call& call = plan.calls.at(dispatch.call);
  for (std::size_t i = 0; i < call.arguments.size(); ++i) {
    const Binding& binding = call.program->info().interface.bindings.at(i);
    if (call.arguments[i].storage != nullptr && (binding.reads || binding.writes)) {
      accesses.push_back({.storage = call.arguments[i].storage,
                          .use = use_of(binding.kind),
                          .writes = binding.writes});
    }
  }
  if (dispatch.indirect != nullptr)
    accesses.push_back({.storage = dispatch.indirect, .use = MemoryUse::indirect, .writes = false});
  return accesses;
}

std::vector<Access> accesses_of(const Plan& plan, const Command& command) {
  return std::visit([&](const auto& work) { return accesses_of(plan, work); }, command.work);
}

/// Follows a run of commands, widening each barrier to cover the hazards that remain. A barrier
/// covers all memory, so a hazard is open if its access came after the last barrier for that use.
class HazardTracker {
public:
  void step(const std::vector<Access>& accesses, Barrier& barrier) {
    ++now_;
    for (const Access& access : accesses) {
      if (last_write_[access.storage] >= std::max<std::size_t>(made_visible_[access.use], 1)) {
        barrier.visible.insert(access.use);
      } else if (access.writes &&
                 last_read_[access.storage] >= std::max<std::size_t>(ordered_[access.use], 1)) {
        barrier.ordered.insert(access.use);
      }
    }
    for (const MemoryUse use : barrier.visible) made_visible_[use] = ordered_[use] = now_;
    for (const MemoryUse use : barrier.ordered) ordered_[use] = now_;
    for (const Access& access : accesses)
      (access.writes ? last_write_ : last_read_)[access.storage] = now_;
  }

private:
  // Each holds the number of a command, counted from 1. A barrier has that of the command after it.
  std::size_t now_ = 0;
  std::map<const Storage*, std::size_t> last_write_;
  std::map<const Storage*, std::size_t> last_read_;
  std::map<MemoryUse, std::size_t> made_visible_;
  std::map<MemoryUse, std::size_t> ordered_;
};

}  // namespace

MemoryUse use_of(Binding::Kind kind) {
  switch (kind) {
    case Binding::Kind::storage_buffer: return MemoryUse::storage;
    case Binding::Kind::atomic_counter: return MemoryUse::atomic_counter;
    case Binding::Kind::storage_image: return MemoryUse::image;
    case Binding::Kind::texture:
    case Binding::Kind::sampler: return MemoryUse::sampled;
    default: return MemoryUse::uniform;
  }
}

MemoryUse copy_use(const Subresource& part) {
  return part.levels.count != 0 && is_of_image(part) ? MemoryUse::image_copy : MemoryUse::copy;
}

void plan_barriers(Plan& plan, Barriers mode) {
  for (Command& command : plan.commands) command.before = {.everything = mode == Barriers::all};
  if (mode != Barriers::minimal) return;
  std::set<const Storage*> group_counts;
  bool copies = false;
  for (const Command& command : plan.commands) {
    if (command.dispatch() != nullptr) group_counts.insert(command.dispatch()->indirect);
    copies = copies || command.dispatch() == nullptr;
  }
  // The second round finds the hazards between one iteration and the next.
  HazardTracker tracker;
  for (int round = 0; round < 2; ++round) {
    for (Command& command : plan.commands) tracker.step(accesses_of(plan, command), command.before);
  }
  for (Command& command : plan.commands) {
    Barrier& barrier = command.before;
    std::erase_if(barrier.ordered, [&](MemoryUse use) { return barrier.visible.contains(use); });
    if (barrier.empty())
      barrier.ordered = {command.dispatch() != nullptr ? MemoryUse::storage
                                                       : accesses_of(plan, command).back().use};
    barrier.after_copy = copies;
    barrier.after_indirect =
        std::ranges::any_of(accesses_of(plan, command), [&](const Access& access) {
          return access.writes && group_counts.contains(access.storage);
        });
  }
}

Size3 read_group_counts(const Dispatch& dispatch) {
  Size3 groups{};
  Bytes start(dispatch.indirect_offset + sizeof groups);
  dispatch.indirect->read(start);
  std::memcpy(groups.data(), &start[dispatch.indirect_offset], sizeof groups);
  return groups;
}

std::size_t ConstantPool::add(const Bytes& constants) {
  constexpr std::size_t largest_alignment = 256;
  const std::size_t offset = bytes_.size();
  bytes_.insert(bytes_.end(), constants.begin(), constants.end());
  bytes_.resize(round_up(bytes_.size(), largest_alignment));
  return offset;
}

}  // namespace cc
