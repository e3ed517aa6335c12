// Every use of SPIRV-Tools: validation, specialisation, inlining and optimisation. Each function
// throws Error with the tool's message.
#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "compiler/spirv/spirv.hpp"
#include "support/spelling.hpp"

namespace cc {

enum class SpirvOpt : std::uint8_t { none, performance, size };
constexpr auto spellings(SpirvOpt) { return std::array{"none", "performance", "size"}; }

/// Checks the module against Vulkan's rules.
void validate(const Spirv& spirv);

/// Turns specialization constants into plain ones, with `values` by constant ID.
Spirv specialise(const Spirv& spirv, const std::map<std::uint32_t, std::string>& values);

/// `spirv-opt -O` or `-Os`, keeping unused bindings so that slots stay as they are.
Spirv optimise(const Spirv& spirv, SpirvOpt level);

Spirv strip_debug_info(const Spirv& spirv);

/// An edited module may declare a type or a capability twice, which SPIR-V forbids.
Spirv merge_duplicate_types(const Spirv& spirv);

/// Puts core instructions in place of those of the SPV_AMD extensions, such as `min3`.
Spirv without_amd_extensions(const Spirv& spirv);

/// Leaves only what the entry points reach.
Spirv drop_dead_functions(const Spirv& spirv);

/// Leaves only the entry points.
Spirv inline_functions(const Spirv& spirv);

/// HLSL keeps resources in variables and structs, which Vulkan forbids. This resolves them.
Spirv legalise(const Spirv& spirv);

/// One function in SSA form, with `[[unroll]]` loops unrolled and no arithmetic folded or fused.
Spirv flatten(const Spirv& spirv);

/// Puts a flattened module's global variables, and those that are used by the part, in SSA form
/// too.
Spirv promote_variables(const Spirv& spirv);

}  // namespace cc
