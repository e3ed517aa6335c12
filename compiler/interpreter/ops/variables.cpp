// A pointer for each variable of the module.

#include "compiler/analysis/reflect.hpp"
#include "compiler/interpreter/ops/families.hpp"

namespace cc::interpreter {
namespace {

Pointer pointer_to(const Builder& out, const Instruction& variable, const std::string& name) {
  const Module& module = out.module();
  return {
      .type = module.pointee(variable.result).result,
      .root = variable.result,
      .name = name.empty() ? "an unnamed variable" : name,
      .variable = name,
      .is_volatile = module.decoration(variable.result, SpvDecorationVolatile).has_value(),
      .is_coherent = module.decoration(variable.result, SpvDecorationCoherent).has_value(),
      .is_relaxed = module.decoration(variable.result, SpvDecorationRelaxedPrecision).has_value()};
}

/// glslang puts a block's qualifier on its members, and an image's on the variable.
bool is_restrict(const Module& module, Id variable) {
  const Instruction& type = module.pointee(variable);
  const Id block = type.is_array_type() ? type[0] : type.result;
  return module.decoration(variable, SpvDecorationRestrict) ||
         module.decoration(block, SpvDecorationRestrict, 0);
}

void declare_resource(Builder& out, const Instruction& variable, Pointer pointer) {
  const std::vector<Binding>& bindings = out.bindings();
  const auto binding = std::ranges::find_if(bindings, [&](const Binding& each) {
    return each.element == 0 && find_variable(out.module(), each) == variable.result;
  });
  if (binding == bindings.end()) return;
  const bool is_opaque = binding->is_image() || binding->has_sampler();
  pointer.space = is_opaque ? Pointer::Space::descriptor : Pointer::Space::resource;
  pointer.described = binding - bindings.begin();
  pointer.binding = out.constant(pointer.described).slot;
  pointer.is_binding_array = binding->array_size != 0;
  for (std::size_t i = 0; i < std::max(binding->array_size, 1U); ++i) {
    if (is_restrict(out.module(), variable.result))
      out.program().restricted.insert(pointer.described + i);
  }
  // A block's members go by their own names.
  pointer.name = pointer.variable =
      is_opaque || pointer.is_binding_array ? binding->unindexed_name() : "";
  out.set_pointer(variable.result, pointer);
}

void declare_shared(Builder& out, const Instruction& variable, Pointer pointer) {
  std::vector<Poison>& poisons = out.program().shared_poison;
  pointer.space = Pointer::Space::group;
  pointer.offset = pointer.root_offset = poisons.size();
  const std::uint32_t first =
      out.add_variable(pointer.variable, std::to_string(variable.result), pointer.type, true);
  // Its only possible initialiser is zero.
  const bool starts_set = variable.operands.size() > 1;
  for (std::uint32_t i = 0; i < out.scalars(pointer.type).size(); ++i)
    poisons.push_back(starts_set ? 0 : unset_poison(first + i));
  std::vector<std::uint32_t>& offsets = out.program().shared_offsets;
  for (const Scalar type : out.scalars(pointer.type))
    offsets.push_back(offsets.back() + (type == boolean ? 4 : type.size_bytes()));
  out.set_pointer(variable.result, pointer);
}

Value give_slots(Builder& out, Pointer& pointer) {
  Value slots = out.storage(pointer.type);
  pointer.offset = pointer.root_offset = slots.empty() ? 0 : slots.front().slot;
  pointer.root_size = slots.size();
  return slots;
}

/// What a function's code does with one of its variables.
struct Mentions {
  const Instruction* first = nullptr;
  const Instruction* last = nullptr;
  std::size_t first_block = 0;
  bool starts_with_store = false;
  bool in_one_block = true;
  Id stored = 0;     ///< By the first mention.
  Id parameter = 0;  ///< The last one that it is passed as.

  bool is_always_set() const { return starts_with_store && (first_block == 1 || in_one_block); }
};

Id parameter_of(const Module& module, Id function, std::size_t place) {
  const Instruction* next = &module.def(function) + 1;
  while (next->op != SpvOpFunctionParameter || place-- != 0) ++next;
  return next->result;
}

/// A literal may be taken for a mention, which only makes a variable seem less surely set.
std::map<Id, Mentions> find_mentions(const Module& module, std::span<const Instruction> function) {
  std::set<Id> variables;
  std::map<Id, Mentions> all;
  std::size_t block = 0;
  for (const Instruction& instruction : function) {
    if (instruction.op == SpvOpLabel) ++block;
    if (instruction.op == SpvOpVariable) variables.insert(instruction.result);
    if (instruction.op == SpvOpLine) continue;
    for (std::size_t i = 0; const Id id : instruction.inputs()) {
      const std::size_t place = i++;
      if (!variables.contains(id)) continue;
      const bool stores = instruction.op == SpvOpStore && place == 0;
      Mentions& mentions = all.try_emplace(id, Mentions{.first = &instruction,
                                                        .first_block = block,
                                                        .starts_with_store = stores,
                                                        .stored = stores ? instruction[1] : 0})
                               .first->second;
      mentions.last = &instruction;
      mentions.in_one_block = mentions.in_one_block && mentions.first_block == block;
      if (instruction.op == SpvOpFunctionCall)
        mentions.parameter = parameter_of(module, instruction[0], place - 1);
    }
  }
  return all;
}

/// SPIR-V has every variable at the top of its function. This finds the innermost loop around all
/// of one's mentions in whose text it is declared.
const Instruction* declaring_loop(const Builder& out, std::span<const Instruction> function,
                                  const std::string& name, const Mentions& mentions) {
  const Module& module = out.module();
  for (const Instruction* loop = mentions.first; loop != nullptr && loop != function.data();
       --loop) {
    if (loop->op != SpvOpLoopMerge || &module.def((*loop)[0]) < mentions.last) continue;
    const auto is_namesake = [&](const Instruction& other) {
      return other.op == SpvOpVariable && module.name(other.result) == name;
    };
    if (std::ranges::count_if(function, is_namesake) != 1) return nullptr;
    if (out.source_facts.declares_in_loop(name, loop->line, mentions.first->line)) return loop;
  }
  return nullptr;
}

}  // namespace

void declare_global(Builder& out, const Instruction& variable) {
  const Module& module = out.module();
  Pointer pointer = pointer_to(out, variable, module.name(variable.result));
  if (variable[0] == SpvStorageClassWorkgroup) {
    declare_shared(out, variable, pointer);
    return;
  }
  if (variable[0] != SpvStorageClassPrivate && variable[0] != SpvStorageClassInput) {
    declare_resource(out, variable, pointer);
    return;
  }
  const Value slots = give_slots(out, pointer);
  out.set_pointer(variable.result, pointer);
  if (const auto which = module.decoration(variable.result, SpvDecorationBuiltIn)) {
    out.program().built_ins.push_back({.which = *which, .slots = slots_of(slots)});
  } else if (variable.operands.size() > 1) {
    out.copy(out.value(variable[1]), slots);
  } else {
    out.unset(slots, out.add_variable(pointer.variable, std::to_string(variable.result),
                                      pointer.type, false));
  }
}

void Locals::declare(Builder& out, std::span<const Instruction> function) {
  const Module& module = out.module();
  std::map<Id, Mentions> all = find_mentions(module, function);
  for (const Instruction& variable : function) {
    if (variable.op != SpvOpVariable) continue;
    const Mentions& mentions = all[variable.result];
    std::string name = module.name(variable.result);
    // glslang passes each argument in a variable of its own, and indexes a constant in another.
    const bool is_table = name == "indexable" && mentions.starts_with_store &&
                          module.def(mentions.stored).op == SpvOpConstantComposite;
    if (name == "param" && mentions.parameter != 0) name = module.name(mentions.parameter);
    Local& local = locals_[variable.result] = {.pointer = pointer_to(out, variable, name)};
    if (name == "indexable") local.pointer.name = "a constant array";
    if (is_table) {
      Value& table = tables_[mentions.stored];
      if (table.empty()) {
        table = out.storage(local.pointer.type);
        for (std::size_t i = 0; const Number& number : out.value(mentions.stored))
          out.program().constants.emplace_back(table[i++].slot,
                                               out.constant_in(number.slot).value_or(0));
      }
      local.pointer.offset = local.pointer.root_offset = table.front().slot;
      local.pointer.root_size = table.size();
      local.pointer.is_constant = true;
      continue;
    }
    local.slots = give_slots(out, local.pointer);
    if (mentions.is_always_set() || variable.operands.size() > 1) continue;
    local.first_scalar =
        out.add_variable(name, std::to_string(variable.result), local.pointer.type, false);
    if (const Instruction* loop = declaring_loop(out, function, name, mentions))
      loop_variables_.emplace(loop, variable.result);
  }
}

void Locals::start_iteration(Builder& out, const Instruction& loop_merge) {
  for (auto [entry, end] = loop_variables_.equal_range(&loop_merge); entry != end; ++entry) {
    const Local& local = locals_.at(entry->second);
    out.unset(local.slots, local.first_scalar.value_or(0));
  }
}

void Locals::enter(Builder& out, std::span<const Instruction> function) {
  for (const Instruction& variable : function) {
    if (variable.op != SpvOpVariable) continue;
    if (!locals_.contains(variable.result)) declare(out, function);
    const Local& local = locals_.at(variable.result);
    out.set_pointer(variable.result, local.pointer);
    if (variable.operands.size() > 1) out.copy(out.value(variable[1]), local.slots);
    if (local.first_scalar) out.unset(local.slots, *local.first_scalar);
  }
}

}  // namespace cc::interpreter
