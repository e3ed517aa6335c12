#include "compiler/interpreter/lower/value_graph.hpp"

#include <unordered_map>

namespace cc::interpreter {
namespace {

/// A slot, or else a memory or an array as a whole.
using Name = std::uint64_t;

Name name_of_array(Slot first) { return Name{1} << 32U | first; }
Name name_of_memory(const AccessSite& site) {
  return Name{site.space == AddressSpace::shared ? 2U : 3U} << 32U | site.memory;
}

constexpr Dependence at_run_time{.on_run = true};

Dependence dependence_of_built_in(std::uint32_t which) {
  const bool is_global = which == SpvBuiltInGlobalInvocationId;
  return {.on_run = true,
          .on_workgroup = is_global || which == SpvBuiltInWorkgroupId,
          .on_invocation = which != SpvBuiltInWorkgroupId && which != SpvBuiltInNumWorkgroups &&
                           which != SpvBuiltInSubgroupSize};
}

class ValueNumbering {
public:
  ValueNumbering(const Program& program, const FlowGraph& flow) : program_(program), flow_(flow) {}

  ValueGraph run() {
    find_arrays_and_memories();
    find_loop_writes();
    for (const auto& [slot, bits] : program_.constants) assign(slot, add({}));
    for (const BuiltIn& built_in : program_.built_ins) {
      for (const Slot slot : built_in.slots)
        assign(slot, add({.dependence = dependence_of_built_in(built_in.which)}));
    }
    for (block_ = 0; block_ < program_.blocks.size(); ++block_) number_block();
    spread_dependence();
    return std::move(graph_);
  }

private:
  struct Definition {
    ValueId value = 0;
    std::uint32_t block = 0;
  };

  void find_arrays_and_memories() {
    std::set<Slot> constants;
    for (const auto& [slot, bits] : program_.constants) constants.insert(slot);
    for (const Block& block : program_.blocks) {
      for (const Operation& operation : block.operations) {
        const auto first = static_cast<Slot>(operation.array.first);
        if (operation.array.count != 0 && !constants.contains(first))
          graph_.arrays[first] = {.name = operation.array_name, .scalars = operation.array.count};
        if (const AccessSite* site = site_of(operation);
            site != nullptr && site->op != AccessOp::load)
          written_memories_.insert(name_of_memory(*site));
      }
    }
  }

  const AccessSite* site_of(const Operation& operation) const {
    return operation.access ? &program_.accesses[*operation.access] : nullptr;
  }

  /// The memory or the array that the operation reaches through an address.
  std::optional<Name> addressed_by(const Operation& operation) const {
    if (const AccessSite* site = site_of(operation)) return name_of_memory(*site);
    const auto first = static_cast<Slot>(operation.array.first);
    if (operation.array.count != 0 && graph_.arrays.contains(first)) return name_of_array(first);
    return std::nullopt;
  }

  /// The memories and arrays whose contents may be different after the operation.
  std::vector<Name> invalidated_by(const Operation& operation) const {
    const std::optional<Name> addressed = addressed_by(operation);
    if (addressed && (operation.is_seen_by_others || operation.stores_by_index))
      return {*addressed};
    // After a barrier, an invocation sees what the others have stored.
    if (operation.is_seen_by_others && operation.out.empty())
      return {written_memories_.begin(), written_memories_.end()};
    return {};
  }

  void find_loop_writes() {
    for (std::uint32_t block = 0; block < program_.blocks.size(); ++block) {
      for (const std::uint32_t header : flow_.loops_around(block)) {
        std::set<Name>& written = loop_writes_[header];
        for (const Operation& operation : program_.blocks[block].operations) {
          for (const Name name : invalidated_by(operation)) written.insert(name);
          for (const Slot slot : operation.out) {
            // Temporaries are numbered after all other slots, and are set only once.
            if (slot >= program_.slots) continue;
            const std::optional<Slot> array = graph_.array_at(slot);
            written.insert(array ? name_of_array(*array) : slot);
          }
        }
      }
    }
  }

  ValueId add(ValueNode node) {
    graph_.nodes.push_back(std::move(node));
    return static_cast<ValueId>(graph_.nodes.size() - 1);
  }

  /// The node that stands for every value that the name is ever given.
  ValueId any_value_of(Name name) {
    const auto [entry, is_new] = any_values_.try_emplace(name, 0);
    if (is_new) entry->second = add({.dependence = at_run_time});
    return entry->second;
  }

  void may_hold(Name name, ValueId value) {
    const ValueId any = any_value_of(name);
    graph_.nodes[any].operands.push_back(value);
  }

  std::uint64_t all_loops() const {
    return (std::uint64_t{1} << std::min<std::size_t>(flow_.loops_around(block_).size(), 63)) - 1;
  }

  void assign(Name name, ValueId value) {
    current_[name] = {.value = value, .block = block_};
    if (name < program_.slots) may_hold(name, value);
  }

  ValueId value_of(Name name) {
    const auto found = current_.find(name);
    if (found != current_.end() && flow_.dominates(found->second.block, block_))
      return found->second.value;
    std::uint64_t varies = 0;
    for (std::size_t depth = 0; const std::uint32_t header : flow_.loops_around(block_))
      varies |= std::uint64_t{loop_writes_[header].contains(name) ? 1U : 0U} << (depth++ % 64);
    ValueNode node{.operands = {any_value_of(name)}, .varies = varies};
    // A temporary has just one definition, even where that does not dominate.
    if (found != current_.end()) node.operands.push_back(found->second.value);
    const ValueId value = add(std::move(node));
    current_[name] = {.value = value, .block = block_};
    return value;
  }

  /// Starts a new version of a memory or an array, so that no earlier load of it is repeated.
  void invalidate(Name name) {
    current_[name] = {.value = add({.varies = all_loops()}), .block = block_};
  }

  ValueId read(Slot slot) {
    const std::optional<Slot> array = graph_.array_at(slot);
    if (!array) return value_of(slot);
    const Name name = name_of_array(*array);
    const std::uint64_t varies = graph_.nodes[value_of(name)].varies;
    return add({.operands = {any_value_of(name)}, .varies = varies});
  }

  void write(Slot slot, ValueId value) {
    const std::optional<Slot> array = graph_.array_at(slot);
    if (!array) {
      assign(slot, value);
      return;
    }
    may_hold(name_of_array(*array), value);
    invalidate(name_of_array(*array));
  }

  Dependence own_dependence(const Operation& operation) const {
    if (const AccessSite* site = site_of(operation))
      return {.on_run = true, .on_data = site->space != AddressSpace::uniform};
    if (operation.is_seen_by_others) return {.on_run = true, .on_invocation = true};
    return {.on_run = operation.is_query};
  }

  void compute(const Operation& operation, OperationValues& values) {
    std::vector<ValueId> operands = values.in;
    std::vector<std::uint64_t> key(values.in.begin(), values.in.end());
    key.push_back(operation.identity);
    for (const ValueId operand : values.in) values.varies |= graph_.nodes[operand].varies;
    if (const std::optional<Name> addressed = addressed_by(operation)) {
      const ValueId version = value_of(*addressed);
      key.push_back(version);
      values.varies |= graph_.nodes[version].varies;
      operands.push_back(values.contents.emplace(any_value_of(*addressed)));
      for (const ValueId input : values.in) {
        if (!invalidated_by(operation).empty()) may_hold(*addressed, input);
      }
    }
    if (operation.identity == 0) values.varies = all_loops();
    if (const auto known = computed_.find(key);
        known != computed_.end() && flow_.dominates(known->second.block, block_)) {
      values.is_repeat = true;
      for (ValueId i = 0; i < operation.out.size(); ++i)
        values.out.push_back(known->second.value + i);
      return;
    }
    for (std::size_t i = 0; i < operation.out.size(); ++i)
      values.out.push_back(add({.operands = operands,
                                .dependence = own_dependence(operation),
                                .varies = values.varies}));
    if (operation.identity != 0) computed_[key] = {.value = values.out.front(), .block = block_};
  }

  void number_block() {
    const Block& block = program_.blocks[block_];
    if (block.loop_merge) add_phis();
    std::vector<OperationValues>& all = graph_.operations.emplace_back();
    for (const Operation& operation : block.operations) {
      OperationValues& values = all.emplace_back();
      for (const Slot slot : operation.in) values.in.push_back(read(slot));
      if (operation.is_copy) {
        values.out = values.in;
      } else {
        compute(operation, values);
      }
      for (std::size_t i = 0; i < values.out.size(); ++i) write(operation.out[i], values.out[i]);
      for (const Name name : invalidated_by(operation)) invalidate(name);
    }
    graph_.selectors.push_back(block.selector ? std::optional(read(*block.selector))
                                              : std::nullopt);
    for (const std::uint32_t target : block.targets) {
      if (target <= block_) close_phis(target);
    }
  }

  void add_phis() {
    const std::uint64_t own_loop = all_loops() - (all_loops() >> 1U);
    for (const Name name : loop_writes_[block_]) {
      const ValueId before = value_of(name);
      const ValueId phi =
          add({.operands = {before}, .varies = graph_.nodes[before].varies | own_loop});
      phis_[block_].emplace_back(name, phi);
      current_[name] = {.value = phi, .block = block_};
    }
  }

  /// A phi also depends on how often its loop runs.
  void close_phis(std::uint32_t header) {
    const std::optional<std::uint32_t> exit = flow_.only_exit(header);
    for (const auto& [name, phi] : phis_[header]) {
      const ValueId last = value_of(name);
      ValueNode& node = graph_.nodes[phi];
      node.operands.push_back(last);
      if (exit && *exit <= block_) {
        node.operands.push_back(graph_.selectors[*exit].value_or(last));
      } else {
        node.dependence.on_run = true;
      }
    }
  }

  void spread_dependence() {
    std::vector<ValueNode>& nodes = graph_.nodes;
    std::vector<std::vector<ValueId>> users(nodes.size());
    std::vector<ValueId> pending;
    for (ValueId value = 0; value < nodes.size(); ++value) {
      for (const ValueId operand : nodes[value].operands) users[operand].push_back(value);
      if (nodes[value].dependence.on_run) pending.push_back(value);
    }
    while (!pending.empty()) {
      const ValueId value = pending.back();
      pending.pop_back();
      for (const ValueId user : users[value]) {
        if (nodes[user].dependence.add(nodes[value].dependence)) pending.push_back(user);
      }
    }
  }

  const Program& program_;
  const FlowGraph& flow_;
  ValueGraph graph_;
  std::uint32_t block_ = 0;
  std::set<Name> written_memories_;
  std::map<std::uint32_t, std::set<Name>> loop_writes_;  ///< By header, as `phis_` is.
  std::map<std::uint32_t, std::vector<std::pair<Name, ValueId>>> phis_;
  std::unordered_map<Name, Definition> current_;
  std::unordered_map<Name, ValueId> any_values_;
  std::map<std::vector<std::uint64_t>, Definition> computed_;  ///< The first output of each.
};

}  // namespace

bool Dependence::add(const Dependence& other) {
  const Dependence before = *this;
  on_run |= other.on_run;
  on_data |= other.on_data;
  on_workgroup |= other.on_workgroup;
  on_invocation |= other.on_invocation;
  return *this != before;
}

std::optional<Slot> ValueGraph::array_at(Slot slot) const {
  const auto after = arrays.upper_bound(slot);
  if (after == arrays.begin()) return std::nullopt;
  const auto& [first, array] = *std::prev(after);
  return slot < first + array.scalars ? std::optional(first) : std::nullopt;
}

std::vector<bool> ValueGraph::needed_for(std::vector<ValueId> roots) const {
  std::vector<bool> needed(nodes.size());
  while (!roots.empty()) {
    const ValueId value = roots.back();
    roots.pop_back();
    if (needed[value]) continue;
    needed[value] = true;
    roots.insert(roots.end(), nodes[value].operands.begin(), nodes[value].operands.end());
  }
  return needed;
}

ValueGraph number_values(const Program& program, const FlowGraph& flow) {
  return ValueNumbering(program, flow).run();
}

}  // namespace cc::interpreter
