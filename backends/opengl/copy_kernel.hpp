// A compute shader that copies buffers, for --gl-copy=kernel. On NVIDIA's driver it moves data to
// and from pinned memory faster than glCopyBufferSubData does.
#pragma once

#include "backends/opengl/buffer.hpp"

namespace cc::opengl {

/// Copies buffers with a compute shader, in place of glCopyBufferSubData.
class CopyKernel {
public:
  CopyKernel();

  /// Queues the copy, and a barrier for any later use of `to`.
  void copy(const Buffer& from, const Buffer& to) const;

private:
  Handle program_;
  std::size_t piece_bytes_;  ///< The most that one dispatch copies.
};

}  // namespace cc::opengl
