// Opens the variants that `compare ab` is given: workload files, shaders that replace one of the
// first file's, and a git revision.
#pragma once

#include "harness/catalog/revision.hpp"
#include "harness/cli/context.hpp"

namespace cc {

struct VariantOptions {
  std::string revision;  ///< From --rev.
  std::string pass;      ///< From --pass.
};

/// The variants that the arguments name, the first one first. `checkout` is given the files of the
/// revision, and must outlive the result. Throws InputError.
std::vector<Workload> open_variants(Context& context, const VariantOptions& wanted,
                                    std::optional<Revision>& checkout);

}  // namespace cc
