// Compares an OpenGL application's own glMemoryBarrier calls with what its passes need. It finds
// barriers that are missing or wider than needed, and gives the Vulkan form of each.
#pragma once

#include "harness/job/job.hpp"

namespace cc {

/// A use of what an earlier dispatch wrote, with no barrier for it in between.
struct MissingBarrier {
  MemoryUse bit = MemoryUse::storage;
  std::string resource;
  const Pass* writer = nullptr;
  bool operator==(const MissingBarrier&) const = default;
};

/// The barrier before one pass.
struct BarrierReview {
  const Pass* pass = nullptr;
  MemoryUses given;
  MemoryUses needed;  ///< Whether given or missing.
  std::vector<MissingBarrier> missing;
  bool is_judged = false;  ///< What comes before the first pass is not known.

  /// The bits that no pass needs, and that the other work before this one may.
  MemoryUses for_other_work() const;
  /// The bits that neither needs.
  MemoryUses surplus() const;
  /// What a port must keep for its passes.
  const MemoryUses& kept() const { return is_judged ? needed : given; }
};

/// For the first pass that has a `barrier` key, and each other that has or needs one, in order.
std::vector<BarrierReview> review_barriers(const Job& job);

/// The stages and accesses of the pipeline barrier that takes its place.
std::string vulkan_barrier(const BarrierReview& review);

}  // namespace cc
