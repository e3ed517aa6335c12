#include "compiler/interpreter/lower/flow_graph.hpp"

namespace cc::interpreter {

FlowGraph::FlowGraph(const Program& program)
    : program_(&program), order_(program.blocks.size()), sizes_(program.blocks.size(), 1) {
  constexpr std::uint32_t unreached = UINT32_MAX;
  const auto count = static_cast<std::uint32_t>(program.blocks.size());
  dominators_.assign(count, unreached);
  dominators_[0] = 0;
  std::vector<std::uint32_t> open;
  for (std::uint32_t block = 0; block < count; ++block) {
    if (dominators_[block] == unreached) dominators_[block] = block - 1;
    for (const std::uint32_t target : program.blocks[block].targets) {
      if (target <= block) continue;
      std::uint32_t& common = dominators_[target];
      if (common == unreached) common = block;
      for (std::uint32_t other = block; other != common;)
        other > common ? other = dominators_[other] : common = dominators_[common];
    }
    while (!open.empty() && merge_of(open.back()) <= block) open.pop_back();
    if (program.blocks[block].loop_merge) open.push_back(block);
    loops_.push_back(open);
  }
  for (std::uint32_t block = count - 1; block > 0; --block)
    sizes_[dominators_[block]] += sizes_[block];
  std::vector<std::uint32_t> used(count, 1);
  for (std::uint32_t block = 1; block < count; ++block) {
    const std::uint32_t parent = dominators_[block];
    order_[block] = order_[parent] + used[parent];
    used[parent] += sizes_[block];
  }
}

std::optional<std::uint32_t> FlowGraph::only_exit(std::uint32_t header) const {
  std::vector<std::uint32_t> exits;
  const std::uint32_t merge = merge_of(header);
  for (std::uint32_t block = header; block < merge; ++block) {
    const std::vector<std::uint32_t>& targets = program_->blocks[block].targets;
    if (targets.empty() || std::ranges::max(targets) > merge) return std::nullopt;
    if (std::ranges::max(targets) == merge) exits.push_back(block);
  }
  if (exits.size() != 1 || !program_->blocks[exits.front()].selector) return std::nullopt;
  return exits.front();
}

}  // namespace cc::interpreter
