#include "compiler/interpreter/lower/counting.hpp"

#include "compiler/interpreter/lower/value_graph.hpp"
#include "compiler/interpreter/ops/image_access.hpp"

namespace cc::interpreter {
namespace {

/// No GPU moves more for one invocation in one instruction.
constexpr std::size_t widest_access = 16;

bool any_of(const std::vector<ValueId>& values, const std::vector<bool>& marks) {
  return std::ranges::any_of(values, [&](ValueId value) { return marks[value]; });
}

/// Emits the addresses of an access, in place of or before the access itself.
Operation request_for(const Operation& operation, std::uint32_t access, std::vector<Range> pieces) {
  const auto run = [access, pieces = std::move(pieces)](Workgroup& group, const Operation& self) {
    const Request request{.site = group.program().accesses[access],
                          .pieces = pieces,
                          .bindings = group.row(self.in[0]),
                          .offsets = group.row(self.in[1])};
    for (Observer* observer : group.observers) observer->request(group, request);
  };
  return {.run = run, .in = {operation.in[0], operation.in[1]}, .access = access};
}

/// Gives every active lane the values that the first one got in a uniform loop.
Operation broadcast_of(const std::set<Slot>& slots) {
  const auto run = [](Workgroup& group, const Operation& self) {
    for (const Slot slot : self.in) {
      Word* values = group.row(slot);
      group.lanes().each([values, first = values[group.lanes().list.front()]](std::size_t lane) {
        values[lane] = first;
      });
      group.clear_poison(slot);
    }
  };
  return {.run = run,
          .in = {slots.begin(), slots.end()},
          .weight = static_cast<std::uint32_t>(slots.size())};
}

class Counting {
public:
  Counting(Program& program, bool traces_shared)
      : program_(program),
        plan_(program.counting),
        traces_shared_(traces_shared),
        flow_(program),
        graph_(number_values(program, flow_)) {}

  void run() {
    plan_.dominators = flow_.dominators();
    for (const auto& [first, array] : graph_.arrays) plan_.arrays.push_back(array);
    live_ = graph_.needed_for(roots([&](const Operation& operation, const OperationValues& values) {
      return is_visible_store(operation) ? values.in : std::vector<ValueId>{};
    }));
    steering_ = graph_.needed_for(roots(std::bind_front(&Counting::traced_address, this)));
    find_fused_products();
    each_operation(std::bind_front(&Counting::add_tallies, this));
    for (std::uint32_t block = 0; block < program_.blocks.size(); ++block) add_branch(block);
    slice();
  }

private:
  void each_operation(const std::function<void(std::uint32_t, const Operation&,
                                               const OperationValues&)>& visit) const {
    for (std::uint32_t block = 0; block < program_.blocks.size(); ++block) {
      const std::vector<Operation>& operations = program_.blocks[block].operations;
      for (std::size_t i = 0; i < operations.size(); ++i)
        visit(block, operations[i], graph_.operations[block][i]);
    }
  }

  /// Every branch's selector, and the values that `pick` takes from each operation.
  std::vector<ValueId> roots(
      const std::function<std::vector<ValueId>(const Operation&, const OperationValues&)>& pick)
      const {
    std::vector<ValueId> all;
    for (const std::optional<ValueId>& selector : graph_.selectors) {
      if (selector) all.push_back(*selector);
    }
    each_operation([&](std::uint32_t, const Operation& operation, const OperationValues& values) {
      std::ranges::copy(pick(operation, values), std::back_inserter(all));
    });
    return all;
  }

  AccessSite* site_of(const Operation& operation) const {
    return operation.access ? &program_.accesses[*operation.access] : nullptr;
  }

  bool is_visible_store(const Operation& operation) const {
    const AccessSite* site = site_of(operation);
    return site != nullptr && site->op != AccessOp::load && site->space != AddressSpace::shared;
  }

  /// Whether it computes one of the marked values, or stores into a memory that holds one.
  static bool contributes(const Operation& operation, const OperationValues& values,
                          const std::vector<bool>& marks) {
    const bool stores = operation.is_seen_by_others || operation.stores_by_index;
    return any_of(values.out, marks) || (stores && values.contents && marks[*values.contents]);
  }

  /// Whether a compiler would keep it.
  bool is_kept(const Operation& operation, const OperationValues& values) const {
    const bool is_barrier =
        operation.is_seen_by_others && operation.out.empty() && !operation.access;
    return is_barrier || is_visible_store(operation) ||
           (!values.is_repeat && contributes(operation, values, live_));
  }

  /// The values that make up the operation's address, if the observers are to learn of that.
  std::vector<ValueId> traced_address(const Operation& operation,
                                      const OperationValues& values) const {
    const AccessSite* site = site_of(operation);
    if (site == nullptr || !is_kept(operation, values) || site->space == AddressSpace::uniform ||
        (site->space == AddressSpace::shared && (!traces_shared_ || site->is_cooperative)))
      return {};
    const std::ptrdiff_t count = site->space == AddressSpace::image ? image_input::texel : 2;
    return {values.in.begin(), values.in.begin() + count};
  }

  void find_fused_products() {
    is_fused_.resize(graph_.nodes.size());
    each_operation([&](std::uint32_t, const Operation& operation, const OperationValues& values) {
      if (operation.is_copy || !is_kept(operation, values)) return;
      // A sum can take in only one product.
      const auto product =
          std::ranges::find_if(values.in, [&](ValueId value) { return products_.contains(value); });
      if (operation.effort.is_sum && product != values.in.end()) is_fused_[*product] = true;
      if (operation.effort.is_product) products_.insert(values.out.front());
    });
  }

  Dependence dependence_of(const std::vector<ValueId>& values) const {
    Dependence dependence;
    for (const ValueId value : values) dependence.add(graph_.nodes[value].dependence);
    return dependence;
  }

  Tally tally_at(std::uint32_t block, SourceLineId line, std::uint64_t varies,
                 bool is_constant) const {
    Tally tally{.line = line, .block = block, .hoisted_to = block, .is_constant = is_constant};
    const std::vector<std::uint32_t>& loops = flow_.loops_around(block);
    std::size_t deepest = 0;
    for (std::size_t depth = 0; depth < loops.size(); ++depth) {
      if (((varies >> (depth % 64)) & 1U) == 0) continue;
      tally.loops.push_back(loops[depth]);
      deepest = depth + 1;
    }
    if (deepest < loops.size()) tally.hoisted_to = flow_.dominators()[loops[deepest]];
    return tally;
  }

  std::size_t array_index(Slot first) const {
    return static_cast<std::size_t>(
        std::distance(graph_.arrays.begin(), graph_.arrays.find(first)));
  }

  void add_tallies(std::uint32_t block, const Operation& operation, const OperationValues& values) {
    if (operation.is_copy || !is_kept(operation, values)) return;
    if (const auto first = static_cast<Slot>(operation.array.first);
        operation.array.count != 0 && graph_.arrays.contains(first)) {
      const ValueNode& index = graph_.nodes[values.in.front()];
      Tally& tally = plan_.tallies.emplace_back(
          tally_at(block, operation.line, index.varies, !index.dependence.on_run));
      tally.hoisted_to = block;
      tally.array = {
          .array = array_index(first),
          .scalars = operation.stores_by_index ? operation.in.size() - 1 : operation.out.size(),
          .differs_by_invocation = index.dependence.on_invocation || index.dependence.on_data};
      return;
    }
    const bool is_constant = operation.identity != 0 && !dependence_of(values.out).on_run;
    Tally& tally =
        plan_.tallies.emplace_back(tally_at(block, operation.line, values.varies, is_constant));
    tally.effort = operation.effort;
    if (!values.out.empty() && is_fused_[values.out.front()])
      tally.effort.instructions = tally.effort.fp64_instructions = 0;
    tally.access = operation.access;
    if (AccessSite* site = site_of(operation)) {
      site->follows_data = dependence_of(traced_address(operation, values)).on_data;
      plan_.uses_atomic_results |= site->kind != AccessKind::plain &&
                                   site->space != AddressSpace::shared && any_of(values.out, live_);
    }
  }

  void add_branch(std::uint32_t block) {
    const std::optional<ValueId> selector = graph_.selectors[block];
    if (!selector) return;
    const ValueNode& test = graph_.nodes[*selector];
    plan_.tallies
        .emplace_back(
            tally_at(block, program_.blocks[block].line, test.varies, !test.dependence.on_run))
        .effort = {.instructions = 1};
    plan_.workgroups_may_differ |= test.dependence.on_workgroup || test.dependence.on_data;
  }

  /// Joins the scalars that are really used into as few accesses as a compiler could make.
  std::vector<Range> pieces_of(const AccessSite& site, const OperationValues& values) const {
    std::vector<Range> pieces;
    std::size_t next = SIZE_MAX;
    for (std::size_t i = 0; i < site.scalars.size(); ++i) {
      if (site.op == AccessOp::load && !live_[values.out[i]]) continue;
      const Range& scalar = site.scalars[i];
      if (scalar.first == next && pieces.back().count + scalar.count <= widest_access) {
        pieces.back().count += scalar.count;
      } else {
        pieces.push_back(scalar);
      }
      next = site.space == AddressSpace::shared ? scalar.first + 1 : scalar.end();
    }
    return pieces;
  }

  void note_steering_binding(const AccessSite& site) {
    const std::vector<Binding>& bindings = program_.shader->interface.bindings;
    for (std::size_t i = site.memory;
         i < site.memory + std::max(bindings[site.memory].array_size, 1U); ++i)
      plan_.steering_bindings.insert(i);
  }

  /// Leaves only the copies of values that steer.
  Operation sliced_copy(const Operation& copy, const OperationValues& values) const {
    Operation kept{.run = copy.run, .is_copy = true};
    for (std::size_t i = 0; i < copy.in.size(); ++i) {
      if (!steering_[values.in[i]]) continue;
      kept.in.push_back(copy.in[i]);
      kept.out.push_back(copy.out[i]);
    }
    return kept;
  }

  void slice() {
    std::vector<std::vector<Operation>> sliced(program_.blocks.size());
    std::vector<bool> is_uniform(program_.blocks.size(), true);
    each_operation(
        [&](std::uint32_t block, const Operation& operation, const OperationValues& values) {
          const AccessSite* site = site_of(operation);
          const bool is_traced = !traced_address(operation, values).empty();
          const bool is_of_image = site != nullptr && site->space == AddressSpace::image;
          const bool steers = contributes(operation, values, steering_);
          if (site != nullptr && is_traced && !is_of_image)
            sliced[block].push_back(request_for(operation, site->index, pieces_of(*site, values)));
          if (steers || (is_traced && is_of_image))
            sliced[block].push_back(operation.is_copy ? sliced_copy(operation, values) : operation);
          if (steers && site != nullptr && site->space != AddressSpace::shared)
            note_steering_binding(*site);
          if (is_traced || (steers && (values.contents || dependence_of(values.out).on_run)))
            is_uniform[block] = false;
        });
    for (std::uint32_t block = 0; block < program_.blocks.size(); ++block) {
      program_.blocks[block].operations = std::move(sliced[block]);
      if (const auto selector = graph_.selectors[block];
          selector && graph_.nodes[*selector].dependence.on_run)
        is_uniform[block] = false;
    }
    for (std::uint32_t block = 0; block < program_.blocks.size();)
      block = mark_uniform_loop(block, is_uniform) ? flow_.merge_of(block) : block + 1;
  }

  /// A loop that computes only from literals is the same for every invocation.
  bool mark_uniform_loop(std::uint32_t header, const std::vector<bool>& is_uniform) {
    const std::uint32_t merge = flow_.merge_of(header);
    if (merge == header || !flow_.only_exit(header) || program_.blocks[merge].loop_merge)
      return false;
    std::set<Slot> written;
    for (std::uint32_t block = header; block < merge; ++block) {
      if (!is_uniform[block]) return false;
      for (const Operation& operation : program_.blocks[block].operations)
        written.insert(operation.out.begin(), operation.out.end());
    }
    program_.blocks[header].is_uniform_loop = true;
    // Of the temporaries, only those that are read after the loop outlive it.
    std::erase_if(written,
                  [&](Slot slot) { return slot >= program_.slots && !is_read_from(merge, slot); });
    std::vector<Operation>& after = program_.blocks[merge].operations;
    after.insert(after.begin(), broadcast_of(written));
    return true;
  }

  bool is_read_from(std::uint32_t first_block, Slot slot) {
    if (last_reads_.empty()) {
      for (std::uint32_t block = 0; block < program_.blocks.size(); ++block) {
        for (const Operation& operation : program_.blocks[block].operations) {
          for (const Slot input : operation.in) last_reads_[input] = block;
        }
        if (const auto selector = program_.blocks[block].selector) last_reads_[*selector] = block;
      }
    }
    return last_reads_[slot] >= first_block;
  }

  Program& program_;
  CountingPlan& plan_;
  bool traces_shared_;
  FlowGraph flow_;
  ValueGraph graph_;
  std::vector<bool> live_;      ///< By value: the shader's results depend on it.
  std::vector<bool> steering_;  ///< By value: a branch or a traced address depends on it.
  std::set<ValueId> products_;
  std::vector<bool> is_fused_;
  std::map<Slot, std::uint32_t> last_reads_;  ///< The last block that reads each slot.
};

}  // namespace

void prepare_counting(Program& program, bool traces_shared) {
  Counting(program, traces_shared).run();
}

}  // namespace cc::interpreter
