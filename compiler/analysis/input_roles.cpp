#include "compiler/analysis/input_roles.hpp"

#include <algorithm>

#include "compiler/analysis/data_flow.hpp"

namespace cc {
namespace {

/// Follows the branches of a function as far as one condition decides them.
class Supposition {
public:
  Supposition(const DataFlow& flow, Id condition, bool value) : known_{{condition, value}} {
    Id block = 0;
    bool reached = true;
    for (const Instruction& instruction : flow.body()) {
      if (instruction.op == SpvOpLabel) {
        reached = block == 0 || entries_.contains(instruction.result);
        block = instruction.result;
      }
      if (!reached) continue;
      if (is_write(instruction)) ++writes;
      if (const auto result = value_of(instruction, block))
        known_.emplace(instruction.result, *result);
      std::vector<Id> targets = instruction.targets();
      if (instruction.op == SpvOpBranchConditional && known_.contains(instruction[0]))
        targets = {instruction[known_.at(instruction[0]) ? 1 : 2]};
      for (const Id target : targets) entries_[target].insert(block);
    }
  }

  std::size_t writes = 0;  ///< The writing instructions that can be reached.

private:
  std::optional<bool> find(Id value) const {
    return known_.contains(value) ? std::optional(known_.at(value)) : std::nullopt;
  }

  std::optional<bool> value_of(const Instruction& instruction, Id block) {
    const SpvOp op = instruction.op;
    if (op == SpvOpAny || op == SpvOpAll || op == SpvOpCompositeExtract || op == SpvOpCopyObject)
      return find(instruction[0]);
    if (op == SpvOpLogicalNot && known_.contains(instruction[0])) return !known_.at(instruction[0]);
    if (op == SpvOpLogicalAnd || op == SpvOpLogicalOr) {
      const bool decisive = op == SpvOpLogicalOr;
      if (find(instruction[0]) == decisive || find(instruction[1]) == decisive) return decisive;
    }
    if (op != SpvOpPhi) return std::nullopt;
    for (std::size_t i = 0; i < instruction.operands.size(); i += 2) {
      if (entries_[block] == std::set{instruction[i + 1]}) return find(instruction[i]);
    }
    // `a || b` and `a && b` are phis of the two. If `a` lets `b` decide, this is what comes of it.
    return instruction.operands.size() == 4 ? find(instruction[2]) : std::nullopt;
  }

  std::map<Id, bool> known_;
  std::map<Id, std::set<Id>> entries_;  ///< The blocks that each one is reached from.
};

class RoleFinder {
public:
  explicit RoleFinder(const Shader& shader) : flow_(shader), module_(flow_.module()) {}

  InputRoles find() {
    std::set<Id> loop_ends;
    for (const Instruction& instruction : flow_.body()) {
      if (instruction.op == SpvOpLoopMerge) loop_ends.insert(instruction[0]);
    }
    const std::set<Id> exits = blocks_that_leave(loop_ends);
    for (const Instruction& instruction : flow_.body()) {
      const SpvOp op = instruction.op;
      const std::vector<Id> targets = instruction.targets();
      if (targets.size() > 1 || is_write(instruction)) note_grid(instruction.inputs());
      note_grid(address_operands(instruction));
      if (op == SpvOpBranchConditional &&
          (exits.contains(targets[0]) || exits.contains(targets[1])))
        note_loop(instruction[0]);
      if (op >= SpvOpUGreaterThan && op <= SpvOpFUnordGreaterThanEqual)
        note_comparison(instruction);
      if (op == SpvOpIMul) note_product(instruction);
      if (!address_operands(instruction).empty()) note_indices(instruction);
    }
    return roles_;
  }

private:
  /// The ends of loops, and the blocks that branch straight to one, as `break` does.
  std::set<Id> blocks_that_leave(const std::set<Id>& loop_ends) const {
    std::set<Id> blocks = loop_ends;
    Id block = 0;
    for (const Instruction& instruction : flow_.body()) {
      if (instruction.op == SpvOpLabel) block = instruction.result;
      if (instruction.op == SpvOpBranch && loop_ends.contains(instruction[0])) blocks.insert(block);
    }
    return blocks;
  }

  std::set<std::uint32_t> slots(Origin::Kind kind, Id value,
                                std::optional<std::uint32_t> component = {}) const {
    std::set<std::uint32_t> found;
    for (const Origin& origin : flow_.origins(value, component)) {
      if (origin.kind == kind) found.insert(origin.slot);
    }
    return found;
  }

  std::vector<UniformRole*> uniforms(Id value, std::optional<std::uint32_t> component = {}) {
    std::vector<UniformRole*> found;
    for (const Origin& origin : flow_.origins(value, component)) {
      if (origin.kind == Origin::Kind::uniform)
        found.push_back(&roles_.uniforms[{origin.slot, origin.offset}]);
    }
    return found;
  }

  void note_grid(std::span<const Id> values) {
    for (const Id value : values) {
      for (const std::uint32_t axis : slots(Origin::Kind::thread, value))
        roles_.grid_dimensions = std::max(roles_.grid_dimensions, std::min(axis + 1, 3U));
    }
  }

  void note_loop(Id condition) {
    const Instruction& test = module_.def(condition);
    const bool compares = test.op >= SpvOpIEqual && test.op <= SpvOpSLessThanEqual;
    for (const Id side : compares ? test.inputs() : std::span<const Id>{}) {
      if (const auto bits = module_.constant(side))
        roles_.loop_constants.push_back(
            std::abs(decode(*bits, module_.scalar(module_.def(side).type))));
    }
    roles_.loop_data.merge(slots(Origin::Kind::contents, condition));
    // A loop that starts from the thread's own place shares its turns among the threads.
    if (compares && slots(Origin::Kind::thread, test[0]).empty() !=
                        slots(Origin::Kind::thread, test[1]).empty())
      return;
    for (UniformRole* role : uniforms(condition)) role->bounds_loop = true;
  }

  /// The part of a limit that grows with it: `n` of `n - 1` and of `n / 2`.
  Id main_term(Id value) const {
    const Instruction& made = module_.def(value);
    constexpr std::array first_counts = {
        SpvOpISub,   SpvOpUDiv, SpvOpSDiv, SpvOpShiftRightLogical, SpvOpShiftRightArithmetic,
        SpvOpBitcast};
    return std::ranges::count(first_counts, made.op) != 0 ? main_term(made[0]) : value;
  }

  /// Whether a real is a whole number that was only converted, rather than scaled.
  bool is_count(Id value) const {
    const Instruction& made = module_.def(value);
    if (made.op == SpvOpCompositeExtract || made.op == SpvOpVectorShuffle ||
        made.op == SpvOpCompositeConstruct)
      return is_count(made[0]);
    return module_.scalar(made.type).is_integer() || made.op == SpvOpConvertUToF ||
           made.op == SpvOpConvertSToF;
  }

  void note_comparison(const Instruction& test) {
    const std::string name = op_name(test.op);
    const bool is_less = name.find("Less") != std::string::npos;
    if (!is_less && name.find("Greater") == std::string::npos) return;
    for (const std::size_t side : {0, 1}) {
      const Id limit = main_term(test[1 - side]);
      if (slots(Origin::Kind::thread, test[side]).empty() ||
          !slots(Origin::Kind::thread, limit).empty() || !is_count(test[side]) ||
          uniforms(limit).empty())
        continue;
      const bool true_below = is_less == (side == 0);
      const std::size_t below = Supposition(flow_, test.result, true_below).writes;
      const std::size_t above = Supposition(flow_, test.result, !true_below).writes;
      for (std::uint32_t i = 0; i < std::max(1U, module_.part_count(test.type)); ++i) {
        const std::set<std::uint32_t> axes = slots(Origin::Kind::thread, test[side], i);
        for (UniformRole* role : uniforms(limit, i)) {
          if (below > above && axes.size() == 1) role->bounded_axis = *axes.begin();
          if (below > above && axes.size() > 1) role->bounds_count = true;
          if (below < above) role->is_margin = true;
        }
      }
    }
  }

  void note_product(const Instruction& product) {
    for (const std::size_t side : {0, 1}) {
      const std::set<std::uint32_t> axes = slots(Origin::Kind::thread, product[side]);
      if (axes.empty() || axes.contains(0) ||
          !slots(Origin::Kind::thread, product[1 - side]).empty())
        continue;
      for (UniformRole* role : uniforms(product[1 - side])) role->is_pitch = true;
    }
  }

  void note_indices(const Instruction& access) {
    Id type = access.is_access_chain() ? module_.pointee(access[0]).result : 0;
    for (const Id index : address_operands(access)) {
      const auto constant = module_.constant(index);
      const std::size_t length = type == 0 ? 0 : module_.part_count(type);
      const bool is_array = type != 0 && module_.def(type).op == SpvOpTypeArray;
      if (type != 0)
        type = module_.part_type(type, static_cast<std::uint32_t>(constant.value_or(0)));
      if (constant) continue;
      const auto target = flow_.slot_of(access[0]);
      for (const std::uint32_t source : slots(Origin::Kind::contents, index)) {
        if (length != 0) {
          std::size_t& shortest = roles_.indexed_length.try_emplace(source, length).first->second;
          shortest = std::min(shortest, length);
        } else if (target) {
          roles_.indexed_resources[source].insert(*target);
        }
      }
      if (is_array)
        roles_.shortest_array = std::min(length, roles_.shortest_array.value_or(length));
      if (length == 0 || !slots(Origin::Kind::thread, index).empty()) continue;
      for (UniformRole* role : uniforms(index)) role->is_index = true;
    }
  }

  const DataFlow flow_;
  const Module& module_;
  InputRoles roles_;
};

}  // namespace

InputRoles find_input_roles(const Shader& shader) { return RoleFinder(shader).find(); }

}  // namespace cc
