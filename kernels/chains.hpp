// CPU references for the peak kernels that are built on chains.glsl. They are exact to the bit, so
// a compiler that dropped an operation would fail them.
#pragma once

#include <compute_compare/reference.hpp>
#include <functional>
#include <vector>

namespace cc {

/// The sum of a pair's bits after all rounds, given the keys that its two values start from.
using PairModel = std::function<std::uint32_t(std::uint32_t, std::uint32_t)>;

/// Compares every invocation's sum with one and the same model: the one that explains the most of
/// them.
void check_chains(Audit& audit, const std::vector<PairModel>& models);

/// For fma.glsl. The APIs let a device fuse or not, and round to nearest or towards zero.
void check_fma_chains(Audit& audit, int bits);

}  // namespace cc
