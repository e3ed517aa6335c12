// Finds out what an optimising compiler would know of a Program's values, by dominator-based value
// numbering. Each distinct value is a node, whose operands are the values that it is made from.
// Operations that compute one value get one node, which reveals repeated subexpressions. Following
// the operands from what a shader stores reveals dead code.
//
// Variables are not in SSA form. A read of one gets the value of the last assignment if that
// dominates the read. Otherwise it gets a new node that may be any value ever assigned. A loop's
// header gives each variable that the loop changes a phi node. Memory, and each array with a
// variable index, is treated as a variable that every store changes.
#pragma once

#include "compiler/interpreter/lower/flow_graph.hpp"

namespace cc::interpreter {

using ValueId = std::uint32_t;

/// What a value depends on. With none of these it is known at compile time, once loops are
/// unrolled.
struct Dependence {
  bool on_run = false;  ///< Any of the rest, or a uniform.
  bool on_data = false;
  bool on_workgroup = false;
  bool on_invocation = false;

  /// Returns whether that added anything.
  bool add(const Dependence& other);
  bool operator==(const Dependence&) const = default;
};

struct ValueNode {
  std::vector<ValueId> operands;
  Dependence dependence;
  std::uint64_t varies = 0;  ///< A bit for each depth of loop in which it may change.
};

struct OperationValues {
  std::vector<ValueId> in;
  std::vector<ValueId> out;
  std::optional<ValueId> contents;  ///< Of the memory or the array that it loads or stores.
  std::uint64_t varies = 0;         ///< As in ValueNode.
  bool is_repeat = false;           ///< An operation that dominates it has computed the same.
};

struct ValueGraph {
  std::vector<ValueNode> nodes;
  std::vector<std::vector<OperationValues>> operations;  ///< Parallel to the program's.
  std::vector<std::optional<ValueId>> selectors;         ///< By block.
  /// The arrays that have variable indices and that the shader writes, by their first slots.
  std::map<Slot, OwnArray> arrays;

  /// The first slot of the array that holds the slot, if there is one.
  std::optional<Slot> array_at(Slot slot) const;
  /// Marks the roots, and every value that they are made from.
  std::vector<bool> needed_for(std::vector<ValueId> roots) const;
};

ValueGraph number_values(const Program& program, const FlowGraph& flow);

}  // namespace cc::interpreter
