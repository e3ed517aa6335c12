// SPIR-V passes that change a module's declarations and leave its arithmetic alone. They normalise
// bindings, move blocks between storage classes, and adapt a module to OpenGL.
#pragma once

#include <functional>

#include "compiler/interface/layout.hpp"
#include "compiler/spirv/module.hpp"

namespace cc {

/// Fixes what glslang's relaxed rules leave invalid, and gives each atomic counter a block.
/// Such a block is named "gl_AtomicCounter_<binding>_<offset>".
Spirv repair(const Spirv& spirv);

/// The variables that need a binding, and push-constant blocks, in order of declaration.
/// A variable's place in this list is its slot.
std::vector<Id> resource_variables(const Module& module);

struct Descriptor {
  std::uint32_t set = 0;
  std::uint32_t binding = 0;
  auto operator<=>(const Descriptor&) const = default;
};

/// Puts every resource where `place_of` says for its slot.
Spirv rebind(const Spirv& spirv, const std::function<Descriptor(std::uint32_t)>& place_of);

/// Moves a block to another storage class. It keeps its slot and loses its binding.
Spirv move_block(const Spirv& spirv, std::uint32_t slot, SpvStorageClass storage);

/// Starts each member of a uniform block at a multiple of 16 bytes, as std140 always allows and
/// HLSL's packing does not ensure. Moves the fields of the block's `layout` to match.
Spirv spread_block(const Spirv& spirv, std::uint32_t slot, Layout& layout);

/// HLSL's `static` variables start as zero, and glslang leaves them unset.
Spirv with_zeroed_statics(const Spirv& spirv);

/// Drops what debuggers read, which the analyses would take for uses of values. SPIRV-Tools' own
/// pass for this crashes on it.
Spirv strip_non_semantic_info(const Spirv& spirv);

/// Drops every entry point but the compute one of that name, which must exist.
Spirv only_entry_point(const Spirv& spirv, const std::string& name);

/// Puts the instructions of KHR_shader_subgroup in place of ARB's votes and ballots. The result is
/// for the translator alone, since it declares nothing that they need.
Spirv with_scoped_subgroups(const Spirv& spirv);

/// The same module marked as SPIR-V 1.0, which is what OpenGL takes.
Spirv for_opengl(const Spirv& spirv);

}  // namespace cc
