// Lowers a shader's SPIR-V to the interpreter's Program. It inlines every function, hands each
// instruction to its family in ops/, and then packs the values into as few slots as it can.
#pragma once

#include "compiler/interpreter/program/program.hpp"

namespace cc::interpreter {

enum class Purpose : std::uint8_t {
  run,      ///< Compute every value.
  count,    ///< Compute only the branches, and the addresses in buffers and images.
  profile,  ///< Compute the addresses in shared memory too.
};

/// With `robust`, a buffer reads as zero outside its range, and drops what is written there.
/// Throws Unsupported with the construct and its line.
Program lower(std::shared_ptr<const Shader> shader, std::uint32_t subgroup_size, bool robust,
              Purpose purpose = Purpose::run);

}  // namespace cc::interpreter
