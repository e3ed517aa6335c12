// Verifies outputs that have no reference and no `expect`, by comparing the cases with each other.
// Each compiler has one vote, so two APIs that share a compiler cannot verify each other. Where
// only one compiler ran, or where compilers disagree, the interpreter has a vote too.
#pragma once

#include <functional>

#include "harness/verify/verify.hpp"

namespace cc {

/// One case's outputs, and who made them.
struct Witness {
  std::string api;
  std::string compiler;       ///< As compiler_of gives it.
  bool ported = false;        ///< It ran the user's own version of a pass.
  bool has_latitude = false;  ///< The job asks for something that the APIs rightly do differently.
  Params tuning;
  Verification* verdict = nullptr;
};

/// What the interpreter makes of one case's contents of a resource.
struct Opinion {
  enum class Kind : std::uint8_t { agrees, within_rounding, differs, cannot_judge };

  Kind kind = Kind::cannot_judge;
  bool is_sampled = false;  ///< It compared only what a sample of the workgroups wrote.
  Difference difference;    ///< Unless it agrees or cannot judge.
  std::string reason;       ///< Why it cannot judge, to follow "the interpreter".
  std::vector<SourceLocation> magnifiers;  ///< Within rounding: the lines that magnify it.
  /// The lines of undefined behaviour whose values do not reach the disputed element.
  std::vector<std::string> unrelated_findings;
};

/// `dispute` is a place where the cases differ from each other, which a sample should cover.
using AskInterpreter = std::function<Opinion(const Resource& resource, const Bytes& contents,
                                             const std::optional<Cell>& dispute)>;

/// Where the cases differ, one side is right only if it has two or more votes, and more than the
/// other. Otherwise neither is right or blamed.
void cross_check(const Resources& resources, const std::vector<Witness>& witnesses,
                 const AskInterpreter& ask);

}  // namespace cc
