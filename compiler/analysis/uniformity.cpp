#include "compiler/analysis/uniformity.hpp"

#include <algorithm>

#include "compiler/analysis/usage.hpp"

namespace cc {
namespace {

using Graph = std::map<Id, std::vector<Id>>;

/// The blocks that paths from `start` reach without passing `fence`, in breadth-first order.
std::vector<Id> reachable(const Graph& graph, Id start, Id fence) {
  std::vector<Id> order = {start};
  std::set<Id> seen = {fence};
  for (std::size_t i = 0; i < order.size(); ++i) {
    for (const Id next : graph.at(order[i])) {
      if (seen.insert(next).second) order.push_back(next);
    }
  }
  order.erase(order.begin());
  return order;
}

bool is_per_invocation(std::uint32_t built_in) {
  return built_in != SpvBuiltInNumWorkgroups && built_in != SpvBuiltInWorkgroupId &&
         built_in != SpvBuiltInWorkgroupSize && built_in != SpvBuiltInSubgroupSize &&
         built_in != SpvBuiltInNumSubgroups;
}

class Analysis {
public:
  Analysis(const Module& module, std::set<Id> sources)
      : module_(&module), found_{.values = std::move(sources)} {
    Id block = 0;
    for (const Instruction& instruction : module.instructions()) {
      if (instruction.op == SpvOpLabel) graph_[block = instruction.result];
      if (instruction.op == SpvOpReturn) exits_.insert(block);
      if (block == 0) continue;
      body_.emplace_back(block, &instruction);
      for (const Id target : instruction.targets()) graph_[block].push_back(target);
    }
  }

  Dependents run() {
    for (std::size_t known = SIZE_MAX; known != found_.values.size() + forks_.size();) {
      known = found_.values.size() + forks_.size();
      for (const auto& [block, instruction] : body_) visit(block, *instruction);
    }
    return found_;
  }

private:
  void visit(Id block, const Instruction& instruction) {
    const bool fed = std::ranges::any_of(instruction.inputs(),
                                         [&](Id input) { return found_.values.contains(input); });
    if (instruction.op == SpvOpBranchConditional || instruction.op == SpvOpSwitch) {
      if (fed && forks_.insert(block).second) fork(block);
    } else if (instruction.op == SpvOpStore) {
      // Only an invocation's own variables can hold different values at one address.
      const Id variable = module_->root_of(instruction[0]);
      const std::uint32_t storage = module_->type_of(variable)[0];
      if ((storage == SpvStorageClassFunction || storage == SpvStorageClassPrivate) &&
          (fed || found_.blocks.contains(block)))
        found_.values.insert(variable);
    } else if (instruction.result != 0 && instruction.op != SpvOpLabel) {
      if (fed || (instruction.op == SpvOpPhi && merges_paths(block, instruction)))
        found_.values.insert(instruction.result);
    }
  }

  /// Whether invocations may come to the phi by different ways, with different values.
  bool merges_paths(Id block, const Instruction& phi) const {
    std::set<Id> choices;
    for (std::size_t i = 0; i < phi.operands.size(); i += 2) choices.insert(phi[i]);
    return choices.size() > 1 && (joins_.contains(block) || found_.blocks.contains(block));
  }

  /// Invocations that part at a block are together again at the first that every way out passes.
  void fork(Id block) {
    std::vector<Id> apart = reachable(graph_, block, 0);
    for (const Id candidate : reachable(graph_, block, 0)) {
      if (candidate == block) continue;
      const std::vector<Id> before = reachable(graph_, block, candidate);
      if (std::ranges::any_of(before, [&](Id other) { return exits_.contains(other); })) continue;
      apart = before;
      joins_.insert(candidate);
      break;
    }
    found_.blocks.insert(apart.begin(), apart.end());
  }

  const Module* module_;
  std::vector<std::pair<Id, const Instruction*>> body_;
  Graph graph_;
  std::set<Id> exits_;
  std::set<Id> forks_;
  std::set<Id> joins_;
  Dependents found_;
};

}  // namespace

Dependents find_dependents(const Module& module, std::set<Id> sources) {
  return Analysis(module, std::move(sources)).run();
}

Dependents find_divergence(const Module& module) {
  std::set<Id> sources;
  for (const Instruction& instruction : module.instructions()) {
    const SpvOp op = instruction.op;
    if (op == SpvOpDecorate && instruction[1] == SpvDecorationBuiltIn &&
        is_per_invocation(instruction[2]))
      sources.insert(instruction[0]);
    if (instruction.result != 0 &&
        (is_atomic(op) || (op >= SpvOpGroupNonUniformElect && op <= SpvOpGroupNonUniformQuadSwap)))
      sources.insert(instruction.result);
  }
  return find_dependents(module, sources);
}

}  // namespace cc
