// Small changes to a shader that keep its results but may change its speed on one API. Where a pass
// is slower on one API than on another, `port` and `profile` time each of these to find the cause.
#pragma once

#include "compiler/shader.hpp"

namespace cc {

struct Rewrite {
  SourceLocation location;
  std::string change;  ///< It starts a sentence: "Removing groupMemoryBarrier()".
  std::string text;    ///< The whole shader, with its includes expanded.
};

/// What is known of a shader from running it.
struct RewriteFacts {
  std::set<SourceLocation> needless_fences;
  std::map<SourceLocation, double> time_shares;  ///< Of each line.
  bool has_aliases = false;                      ///< Two of its bindings reach one resource.
};

/// It gives none for HLSL, for SPIR-V, or for a shader that is linked from several files.
std::vector<Rewrite> safe_rewrites(const ShaderRequest& request, const Interface& interface,
                                   const RewriteFacts& facts);

}  // namespace cc
