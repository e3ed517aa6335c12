// Checks a job against a device's limits before the driver sees it. Each function throws
// Unsupported, and names the limit.
#pragma once

#include "backends/device.hpp"
#include "harness/data/resource.hpp"

namespace cc {

void require_within(const Limits& limits, const Interface& interface);

/// For a buffer that is bound from this offset.
void require_aligned(const Limits& limits, const Binding& binding, std::size_t offset);

/// `memory_bytes` is 0 where it is unknown.
void require_within(const Limits& limits, std::uint64_t memory_bytes, const Resources& resources);

}  // namespace cc
