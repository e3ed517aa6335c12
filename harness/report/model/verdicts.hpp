// Words the outcome of a comparison between APIs or variants. harness/results/comparison.hpp
// decides the outcome.
#pragma once

#include "harness/report/model/row_format.hpp"

namespace cc {

/// A sentence on which of one variant's rows is fastest; empty if fewer than two were timed.
std::string verdict_on(std::span<const Row* const> rows);

/// "1.19x +- 0.01 faster than Vulkan", "level with Vulkan, at 1.001x (0.995 to 1.008)".
std::string against(const Change& change, const std::string& other);

/// " (tuned differently)", or nothing.
std::string tuning_caveat(const Row& one, const Row& other);

/// "1.19x +- 0.01 faster than a.comp; registers 32 to 40", or why there is no verdict.
std::string variant_change(const VariantPair& pair);

/// That, as a sentence about the variant on its API.
std::string verdict_on(const VariantPair& pair);

}  // namespace cc
