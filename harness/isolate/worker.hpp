#pragma once

#include "backends/backend.hpp"
#include "support/child_process.hpp"

namespace cc {

/// The whole life of a worker: it reads one request, does it, and says that it has ended.
void serve_request(LineChannel& parent, std::span<const Backend> backends);

}  // namespace cc
