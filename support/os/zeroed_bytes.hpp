// Allocates the host's copies of resources, which may be gigabytes.
#pragma once

#include "support/bytes.hpp"
#include "support/os/platform.hpp"
#include "support/parallel.hpp"

namespace cc {

/// Most of the time that a large allocation takes is page faults. Huge pages make them fewer, and
/// every core takes a share of them.
inline Bytes zeroed_bytes(std::size_t size) {
  constexpr std::size_t page = 4096;
  Bytes bytes;
  bytes.reserve(size);
  // A smaller block may lie in the heap, where the request would outlast it.
  if (size >= std::size_t{32} << 20U) prefer_huge_pages(bytes.data(), size);
  parallel_for(size / page, 4096, [start = bytes.data()](std::size_t begin, std::size_t end) {
    for (std::size_t i = begin; i < end; ++i) start[i * page] = std::byte{0};
  });
  bytes.resize(size);
  return bytes;
}

}  // namespace cc
