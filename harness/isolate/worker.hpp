// The worker's side of protocol.hpp. A worker is a child process, and the only kind of process that
// loads drivers.
#pragma once

#include "backends/backend.hpp"
#include "harness/catalog/catalog.hpp"
#include "support/os/child_process.hpp"

namespace cc {

/// The whole life of a worker: it reads one request, does it, and says that it has ended.
void serve_request(LineChannel& parent, std::span<const Backend> backends, Catalog catalog);

}  // namespace cc
