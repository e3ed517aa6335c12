// The GPUs that `inspect --target` can compile for on a machine that lacks them. scripts/targets
// fetches their compilers.
#pragma once

#include <span>
#include <vector>

#include "support/os/files.hpp"

namespace cc {

struct CompilerTarget {
  const char* name;          ///< As --target takes it.
  const char* chip;          ///< As Mesa's shim or Intel's compiler takes it.
  const char* architecture;  ///< Its code.
  const char* products;

  bool is_amd() const { return std::string_view(architecture).starts_with("gfx"); }
};

std::span<const CompilerTarget> compiler_targets();

/// By its name or its chip's. Throws InputError, with the known ones.
const CompilerTarget& find_target(const std::string& name);

/// The command that starts a program which sees only that AMD GPU, or that starts Intel's compiler.
/// Throws Error if scripts/targets has not been run.
std::vector<std::string> launcher_for(const CompilerTarget& target);

}  // namespace cc
