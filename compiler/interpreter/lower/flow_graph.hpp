// The dominator tree and the loops of a Program. Its blocks are in structured order, so a loop is
// the run of blocks from its header up to its merge, and one pass finds the dominators.
#pragma once

#include "compiler/interpreter/program/program.hpp"

namespace cc::interpreter {

class FlowGraph {
public:
  explicit FlowGraph(const Program& program);

  /// The immediate dominator of each block. The first block is its own.
  const std::vector<std::uint32_t>& dominators() const { return dominators_; }
  bool dominates(std::uint32_t first, std::uint32_t second) const {
    return order_[second] >= order_[first] && order_[second] < order_[first] + sizes_[first];
  }

  /// The headers of the loops that hold the block, outermost first. A header is in its own loop.
  const std::vector<std::uint32_t>& loops_around(std::uint32_t block) const {
    return loops_[block];
  }
  /// The block after the loop that starts at `header`.
  std::uint32_t merge_of(std::uint32_t header) const {
    return program_->blocks[header].loop_merge.value_or(header);
  }
  /// The block whose test is the loop's only way out, if it has just one such.
  std::optional<std::uint32_t> only_exit(std::uint32_t header) const;

private:
  const Program* program_;
  std::vector<std::uint32_t> dominators_;
  std::vector<std::uint32_t> order_;  ///< Each block's place in a pre-order walk of the tree.
  std::vector<std::uint32_t> sizes_;  ///< Of each block's subtree.
  std::vector<std::vector<std::uint32_t>> loops_;
};

}  // namespace cc::interpreter
