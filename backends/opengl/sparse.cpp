#include "backends/opengl/sparse.hpp"

#include <algorithm>

#include "support/error.hpp"

namespace cc::opengl {

/// Transfers go through the pool's pinned buffer: NVIDIA's driver reads a sparse one at 1 GB/s.
class SparsePool::PooledBuffer final : public Buffer {
public:
  PooledBuffer(SparsePool& pool, Handle buffer, std::size_t capacity, std::size_t size_bytes)
      : Buffer(std::move(buffer), size_bytes), pool_(&pool), capacity_(capacity) {}

  ~PooledBuffer() override {
    constexpr std::size_t most_spare = 3;
    pool_->spare_.emplace(capacity_, std::move(buffer_));
    if (pool_->spare_.size() > most_spare) pool_->spare_.erase(pool_->spare_.begin());
  }

  void write(ByteView contents) override {
    Buffer& staging = pool_->staging_;
    glMemoryBarrier(GL_BUFFER_UPDATE_BARRIER_BIT);
    for (std::size_t at = 0; at < contents.size(); at += staging.size_bytes()) {
      const std::size_t size = std::min(staging.size_bytes(), contents.size() - at);
      staging.write(contents.subspan(at, size));
      copy_bytes(staging, 0, *this, at, size);
      glFinish();
    }
    check("writing a buffer");
  }

  void read(ByteSpan contents) override {
    Buffer& staging = pool_->staging_;
    glMemoryBarrier(GL_BUFFER_UPDATE_BARRIER_BIT);
    for (std::size_t at = 0; at < contents.size(); at += staging.size_bytes()) {
      const std::size_t size = std::min(staging.size_bytes(), contents.size() - at);
      copy_bytes(*this, at, staging, 0, size);
      glFinish();
      staging.read(contents.subspan(at, size));
    }
    check("reading a buffer");
  }

private:
  SparsePool* pool_;
  std::size_t capacity_;
};

SparsePool::SparsePool()
    : staging_({.size_bytes = std::size_t{64} << 20U, .placement = Placement::pinned_host}) {
  if (GLAD_GL_ARB_sparse_buffer == 0) throw Unsupported("sparse buffers need GL_ARB_sparse_buffer");
}

std::unique_ptr<Buffer> SparsePool::take(std::size_t size_bytes) {
  // A small buffer must not take the place of a large one.
  const auto fitting = spare_.lower_bound(size_bytes);
  if (fitting != spare_.end() && fitting->first / 4 <= size_bytes) {
    auto spare = spare_.extract(fitting);
    return std::make_unique<PooledBuffer>(*this, std::move(spare.mapped()), spare.key(),
                                          size_bytes);
  }
  // What is spare must not be the reason that a larger buffer does not fit.
  if (fitting == spare_.end() && !spare_.empty()) spare_.erase(spare_.begin());

  const std::size_t capacity = round_up(size_bytes, get_integer(GL_SPARSE_BUFFER_PAGE_SIZE_ARB));
  Handle buffer = create_buffer_object();
  glBufferStorage(GL_COPY_WRITE_BUFFER, static_cast<GLsizeiptr>(capacity), nullptr,
                  GL_SPARSE_STORAGE_BIT_ARB | GL_DYNAMIC_STORAGE_BIT);
  glBufferPageCommitmentARB(GL_COPY_WRITE_BUFFER, 0, static_cast<GLsizeiptr>(capacity), GL_TRUE);
  check("allocating a buffer");
  return std::make_unique<PooledBuffer>(*this, std::move(buffer), capacity, size_bytes);
}

}  // namespace cc::opengl
