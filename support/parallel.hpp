// Spreads the host's work on large buffers over every core.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstring>
#include <future>
#include <thread>
#include <vector>

#include "support/bytes.hpp"

namespace cc {

/// Calls `body(begin, end)` over [0, count) on every core, with at least `grain` items a thread.
/// No thread outlives the call.
template <typename Body>
void parallel_for(std::size_t count, std::size_t grain, const Body& body) {
  const std::size_t cores = std::max(1U, std::thread::hardware_concurrency());
  const std::size_t parts = std::clamp<std::size_t>(count / grain, 1, cores);
  if (parts == 1) {
    body(std::size_t{0}, count);
    return;
  }
  // The caller takes no part: its variables would share cache lines with those that `body` refers
  // to, and each write to one would stall every other core.
  std::vector<std::future<void>> workers;
  workers.reserve(parts);
  for (std::size_t part = 0; part < parts; ++part) {
    workers.push_back(std::async(
        std::launch::async, [&, part] { body(count * part / parts, count * (part + 1) / parts); }));
  }
  for (auto& worker : workers) worker.get();
}

/// One core cannot fill the memory bus.
inline void parallel_copy(ByteView from, std::byte* to) {
  parallel_for(from.size(), std::size_t{4} << 20U, [&](std::size_t begin, std::size_t end) {
    // libstdc++ 12 makes ranges::copy of these a loop over single bytes.
    if (end != begin) std::memcpy(to + begin, &from[begin], end - begin);
  });
}

}  // namespace cc
