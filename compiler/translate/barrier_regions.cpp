// PoCL runs a workgroup as loops over its invocations, from one barrier to the next. Where the code
// after a conditional barrier joins code that did not pass it, PoCL may send all invocations the
// way of the first, or hang. This finds such places, and control_flow.cpp applies the remedy.

#include <algorithm>

#include "compiler/analysis/uniformity.hpp"
#include "compiler/translate/families.hpp"

namespace cc::translate {

bool is_workgroup_barrier(const Module& module, const Instruction& instruction) {
  return instruction.op == SpvOpControlBarrier &&
         module.constant(instruction[0]) == SpvScopeWorkgroup;
}

namespace {

/// By their headers. The code at such a header, and after the loop, may follow a barrier.
std::set<Id> loops_with_barriers(const Module& module) {
  std::map<Id, std::size_t> barriers_before;  // By block.
  std::size_t barriers = 0;
  std::set<Id> headers;
  for (const Instruction& instruction : module.instructions()) {
    if (instruction.op == SpvOpLabel) barriers_before[instruction.result] = barriers;
    if (is_workgroup_barrier(module, instruction)) ++barriers;
    for (const Id target : instruction.targets()) {
      if (barriers_before.contains(target) && barriers_before[target] != barriers)
        headers.insert(target);
    }
  }
  return headers;
}

}  // namespace

BarrierRemedy find_barrier_remedy(const Module& module) {
  if (std::ranges::none_of(module.instructions(),
                           std::bind_front(is_workgroup_barrier, std::cref(module))))
    return {};
  const std::set<Id> divergent = find_divergence(module).blocks;
  const std::set<Id> loops = loops_with_barriers(module);
  // A region goes by the block in which it starts; 0 is the kernel's start.
  std::map<Id, std::map<Id, Id>> arrivals;  // By block: the region of each block that leads to it.
  std::set<Id> forked;                      // The regions in which invocations part.
  std::set<Id> open;
  Id block = 0;
  Id region = 0;
  for (const Instruction& instruction : module.instructions()) {
    if (instruction.op == SpvOpLabel) {
      block = instruction.result;
      const std::map<Id, Id>& ways = arrivals[block];
      region = ways.empty() ? 0 : ways.begin()->second;
      if (std::ranges::any_of(ways, [&](const auto& way) { return way.second != region; })) {
        for (const auto& [from, its_region] : ways) {
          // A way that only some invocations take, such as an early return, can have no barrier.
          if (divergent.contains(from)) return {.needs_one_barrier = true};
          if (forked.contains(its_region)) open.insert(from);
        }
        region = block;
      }
      if (loops.contains(block)) region = block;
      if (region != 0 && divergent.contains(block)) forked.insert(region);
    }
    if (is_workgroup_barrier(module, instruction)) region = block;
    for (const Id target : instruction.targets()) arrivals[target][block] = region;
  }
  return {.blocks_to_close = open};
}

}  // namespace cc::translate
