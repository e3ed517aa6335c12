#pragma once

// Changes to a module's declarations that leave its arithmetic alone.

#include <functional>

#include "compiler/spirv/module.hpp"

namespace cc {

/// Mends what glslang's relaxed rules leave invalid, and gives each atomic counter a block.
/// Such a block is named "gl_AtomicCounter_<binding>_<offset>".
Spirv repair(const Spirv& spirv);

/// The variables that need a binding, and push-constant blocks, in order of declaration.
/// A variable's place in this list is its slot.
std::vector<Id> resource_variables(const Module& module);

/// Puts every resource in set 0, at the binding that `binding_of` gives for its slot.
Spirv rebind(const Spirv& spirv, const std::function<std::uint32_t(std::uint32_t)>& binding_of);

/// Moves a block to another storage class. It keeps its slot and loses its binding.
Spirv move_block(const Spirv& spirv, std::uint32_t slot, SpvStorageClass storage);

/// The same module marked as SPIR-V 1.0, which is what OpenGL takes.
Spirv for_opengl(const Spirv& spirv);

}  // namespace cc
