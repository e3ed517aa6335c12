// A shader in the form that the interpreter runs: one function of basic blocks, whose values are
// scalars in numbered slots. The interpreter is a SIMD machine as wide as a workgroup. So a slot
// has one "lane" for each invocation, and each operation handles all active lanes at once.
#pragma once

#include <functional>
#include <memory>
#include <set>

#include "compiler/front/shader_forms.hpp"
#include "compiler/interpreter/program/effort.hpp"
#include "compiler/interpreter/program/finding.hpp"
#include "compiler/spirv/module.hpp"

namespace cc::interpreter {

using Slot = std::uint32_t;
using Word = std::uint64_t;  ///< A scalar's bits, with zeros above them.
using Lane = std::uint16_t;

inline constexpr std::size_t most_lanes = std::size_t{1} << 11U;
inline constexpr std::size_t most_lines = std::size_t{1} << 16U;

class Workgroup;
struct Event;

/// Which operations make a poisoned value well defined again.
enum class PoisonExpiry : std::uint8_t {
  never,
  when_tested,   ///< It is a NaN on every GPU, so isnan is a fair guard.
  when_bounded,  ///< It overflowed, and min, max or a comparison hides that.
  when_finite    ///< It is an infinity, and anything finite that comes of it is sound.
};

/// A place where a fault may arise.
struct Site {
  Kind kind = Kind::domain;
  SourceLineId line = 0;
  std::string variable;
  std::string key;  ///< Sites with one key are one fault. If empty, the line and the fix tell.
  std::function<std::string(const Event&)> describe;  ///< A sentence with no stop.
  std::string fix;
  bool is_resource = false;  ///< It is an index into a buffer or an image.
  PoisonExpiry expiry = PoisonExpiry::never;
  double largest = 0;  ///< The largest finite value, for a poison that comes of overflow.
};

enum class AccessKind : std::uint8_t { plain, by_volatile, atomic };

enum class AccessOp : std::uint8_t { load, store, atomic };
enum class AddressSpace : std::uint8_t { shared, uniform, buffer, image };

/// An instruction that reads or writes shared memory, a buffer or an image.
struct AccessSite {
  std::string variable;
  AccessKind kind = AccessKind::plain;
  AccessOp op = AccessOp::load;
  AddressSpace space = AddressSpace::buffer;
  /// Its binding, or the first of an array of them. For a shared variable, its first scalar.
  std::size_t memory = 0;
  /// Where each scalar lies, from the address that the instruction computes. The sizes are in
  /// bytes. So are the offsets, except in shared memory, where they count scalars.
  std::vector<Range> scalars;
  SourceLineId line = 0;
  std::uint32_t index = 0;      ///< Its place among the program's accesses.
  std::uint32_t race_site = 0;  ///< An index into the program's sites, for a race that it is in.
  std::uint32_t unwritten_site = 0;  ///< Likewise, for a read of memory that nothing has written.
  /// It is `coherent`, `volatile` or atomic, so it does not stop at a cache that other workgroups
  /// cannot see.
  bool is_coherent = false;
  bool is_cooperative =
      false;                  ///< It moves a cooperative matrix, in a pattern that is the driver's.
  bool follows_data = false;  ///< Its address depends on loaded data. Only counting sets this.
};

struct Operation {
  std::function<void(Workgroup&, const Operation&)> run;
  std::vector<Slot> in;
  std::vector<Slot> out;
  std::uint32_t weight = 1;        ///< Its cost for a lane, where an addition's is 1.
  bool is_copy = false;            ///< Of each input to its output.
  bool stores_by_index = false;    ///< It may write any of the invocation's own variables.
  bool is_seen_by_others = false;  ///< It writes memory, or involves other invocations.

  // Only counting reads the rest.
  /// If it is not 0, operations with the same identity and inputs have the same outputs.
  std::uint64_t identity = 0;
  bool is_query = false;  ///< It asks for the size of what is bound.
  Effort effort;
  SourceLineId line = 0;
  std::optional<std::uint32_t> access;  ///< An index into the program's accesses.
  Range array;                          ///< The slots of the variable that its first input indexes.
  std::string array_name;
};

struct Block {
  std::vector<Operation> operations;
  std::optional<Slot> selector;
  std::vector<Word> cases;
  std::vector<std::uint32_t> targets;  ///< For each case, and then for the rest; none to end.
  SourceLineId line = 0;
  /// Of a selection that only chooses values: poison in the selector passes to those.
  bool only_chooses = false;
  std::optional<std::uint32_t> merge;  ///< Of a selection.
  std::optional<std::uint32_t> loop_merge;
  /// All invocations do the same in this loop, so one of them runs it for all.
  bool is_uniform_loop = false;
};

/// One that may be read before it is set. All of their scalars are numbered in one run.
struct Variable {
  std::uint32_t first = 0;
  std::uint32_t site = 0;
};

struct BuiltIn {
  std::uint32_t which = 0;
  std::vector<Slot> slots;
};

struct Program {
  std::shared_ptr<const Shader> shader;
  std::unique_ptr<const Module> module;
  std::uint32_t subgroup_size = 32;
  std::vector<SourceLocation> places;
  std::vector<Site> sites;
  std::vector<Variable> variables;
  std::vector<AccessSite> accesses;
  CountingPlan counting;  ///< Empty unless the program was lowered for counting.

  /// A block comes before those that it leads to, and a construct's merge after all of its blocks.
  /// Running the first block at which any lane waits therefore joins lanes as early as can be.
  std::vector<Block> blocks;
  std::size_t slots = 0;
  std::size_t local_slots = 0;  ///< The last so many, which hold nothing between blocks.
  std::vector<std::pair<Slot, Word>> constants;
  std::vector<BuiltIn> built_ins;
  std::vector<std::uint32_t> shared_poison;  ///< For each scalar of shared memory, at the start.
  std::vector<std::uint32_t> shared_offsets = {
      0};  ///< Of each such scalar in bytes, and of the end.

  bool has_narrow_storage = false;  ///< It reaches less than a word of some buffer.
  bool lanes_interact = false;      ///< Through barriers or subgroups.
  bool may_wait = false;      ///< It reads what other workgroups post, by atomics or volatile.
  bool has_matrices = false;  ///< Cooperative ones.
  std::set<std::size_t> restricted;  ///< The bindings that are declared `restrict`.
  std::set<SourceLineId> subgroup_operations;
  std::set<SourceLineId> subgroup_variables;  ///< Lines that read one, or have a subgroup barrier.

  const Size3& local_size() const { return shader->interface.local_size; }
  std::size_t lanes() const {
    return std::size_t{local_size()[0]} * local_size()[1] * local_size()[2];
  }
};

/// A place in a grid, by its index.
inline Size3 unflatten(std::size_t index, const Size3& size) {
  return {static_cast<std::uint32_t>(index % size[0]),
          static_cast<std::uint32_t>(index / size[0] % size[1]),
          static_cast<std::uint32_t>(index / size[0] / size[1])};
}

}  // namespace cc::interpreter
