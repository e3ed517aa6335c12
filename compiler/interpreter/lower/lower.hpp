// Lowers a shader's SPIR-V to the interpreter's Program. It inlines every function, hands each
// instruction to its family in ops/, and then packs the values into as few slots as it can.
#pragma once

#include "compiler/interpreter/program/program.hpp"

namespace cc::interpreter {

/// With `robust`, a buffer reads as zero outside its range, and drops what is written there.
/// Throws Unsupported with the construct and its line.
Program lower(std::shared_ptr<const Shader> shader, std::uint32_t subgroup_size, bool robust);

}  // namespace cc::interpreter
