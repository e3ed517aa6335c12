// Takes timing samples through Google Benchmark. The cases take turns, one sample each, so that a
// drift in clock speed or temperature affects them all alike.
#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "harness/execute/loaded_job.hpp"

namespace cc {

/// Takes one sample, or gives nothing if its case has failed.
using Sampler = std::function<std::optional<Elapsed>()>;

/// Takes `rounds` samples from each sampler in rotation, each through a Google Benchmark fixture
/// with manual time. Samplers must not throw.
std::vector<std::vector<Elapsed>> take_samples(const std::vector<Sampler>& samplers,
                                               std::size_t rounds);

}  // namespace cc
