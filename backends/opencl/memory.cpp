#include "backends/opencl/memory.hpp"

#include "support/parallel.hpp"

namespace cc::opencl {

Memory::Memory(const Queue& queue, std::size_t size_bytes, Placement placement,
               const ImageSpec& image)
    : commands_(queue.commands.get()),
      staging_(dynamic_cast<Memory*>(queue.staging.get())),
      size_bytes_(size_bytes),
      image_(image) {
  const bool pinned = placement == Placement::pinned_host;
  const cl_mem_flags flags = CL_MEM_READ_WRITE | (pinned ? CL_MEM_ALLOC_HOST_PTR : 0);
  memory_ = create("allocating a buffer", CL(clCreateBuffer), queue.context.get(), flags,
                   round_up(size_bytes, 16), nullptr);
  if (!pinned) return;
  cl_int status = CL_SUCCESS;
  mapped_ = static_cast<std::byte*>(
      CL(clEnqueueMapBuffer)(commands_, handle(), CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0,
                             size_bytes, 0, nullptr, nullptr, &status));
  check(status, "mapping a buffer");
}

Memory::~Memory() {
  if (mapped_ == nullptr) return;
  CL(clEnqueueUnmapMemObject)(commands_, handle(), mapped_, 0, nullptr, nullptr);
  CL(clFinish)(commands_);
}

void Memory::write(ByteView contents) {
  if (mapped_ != nullptr) {
    parallel_copy(contents, mapped_);
    return;
  }
  // A driver stages pageable memory on one core, at half the rate of this.
  const std::size_t most = staging_ == nullptr ? contents.size() : staging_->size_bytes_;
  for (std::size_t at = 0; at < contents.size(); at += most) {
    const ByteView piece = contents.subspan(at, std::min(most, contents.size() - at));
    if (staging_ != nullptr) staging_->write(piece);
    check(CL(clEnqueueWriteBuffer)(commands_, handle(), CL_FALSE, at, piece.size(),
                                   staging_ == nullptr ? piece.data() : staging_->mapped_, 0,
                                   nullptr, nullptr),
          "writing a buffer");
    check(CL(clFinish)(commands_), "writing a buffer");
  }
}

void Memory::read(ByteSpan contents) {
  if (mapped_ != nullptr) {
    parallel_copy({mapped_, contents.size()}, contents.data());
    return;
  }
  const std::size_t most = staging_ == nullptr ? contents.size() : staging_->size_bytes_;
  for (std::size_t at = 0; at < contents.size(); at += most) {
    const ByteSpan piece = contents.subspan(at, std::min(most, contents.size() - at));
    check(CL(clEnqueueReadBuffer)(commands_, handle(), CL_TRUE, at, piece.size(),
                                  staging_ == nullptr ? piece.data() : staging_->mapped_, 0,
                                  nullptr, nullptr),
          "reading a buffer");
    if (staging_ != nullptr) staging_->read(piece);
  }
}

cl_int Memory::enqueue_copy(const Range& bytes, const Memory& to, std::size_t to_offset,
                            cl_event* event) const {
  if (mapped_ != nullptr && to.mapped_ != nullptr) {
    // Both ends are the host's, so it makes the copy once the queue is idle.
    check(CL(clFinish)(commands_), "copying a buffer");
    parallel_copy({mapped_ + bytes.first, bytes.count}, to.mapped_ + to_offset);
    return CL(clEnqueueMarkerWithWaitList)(commands_, 0, nullptr, event);
  }
  // Drivers take the direct path when the host's side of a transfer is a mapped buffer of theirs.
  if (mapped_ != nullptr)
    return CL(clEnqueueWriteBuffer)(commands_, to.handle(), CL_FALSE, to_offset, bytes.count,
                                    mapped_ + bytes.first, 0, nullptr, event);
  if (to.mapped_ != nullptr)
    return CL(clEnqueueReadBuffer)(commands_, handle(), CL_FALSE, bytes.first, bytes.count,
                                   to.mapped_ + to_offset, 0, nullptr, event);
  return CL(clEnqueueCopyBuffer)(commands_, handle(), to.handle(), bytes.first, to_offset,
                                 bytes.count, 0, nullptr, event);
}

}  // namespace cc::opencl
