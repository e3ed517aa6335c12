// Allocates buffers through ARB_sparse_buffer, for --gl-buffers=sparse. On NVIDIA's driver, large
// plain buffers lose much of the memory bandwidth and sparse ones do not.
#pragma once

#include <map>
#include <memory>

#include "backends/opengl/buffer.hpp"

namespace cc::opengl {

/// Makes fully committed ARB_sparse_buffer storage, and must outlive it. NVIDIA's driver takes over
/// two seconds to commit a GiB, so the largest buffers are kept for the next workload.
class SparsePool {
public:
  /// Throws Unsupported without the extension.
  SparsePool();

  /// With any contents.
  std::unique_ptr<Buffer> take(std::size_t size_bytes);

private:
  class PooledBuffer;

  Buffer staging_;
  std::multimap<std::size_t, Handle> spare_;  ///< By capacity.
};

}  // namespace cc::opengl
