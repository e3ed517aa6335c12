#pragma once

#include "backends/opencl/cl.hpp"

namespace cc::opencl {

/// A buffer, or an image as packed texels: OpenCL 1.2's own images cannot be both read and written,
/// and have no atomics and few formats.
class Memory final : public Storage {
public:
  Memory(const Queue& queue, std::size_t size_bytes, Placement placement,
         const Size3& image_size = {});
  ~Memory() override;

  void write(ByteView contents) override;
  void read(ByteSpan contents) override;
  /// Queues a copy. `event` may be null.
  void enqueue_copy_to(const Memory& other, cl_event* event) const;

  cl_mem handle() const { return memory_.get(); }
  std::size_t size_bytes() const { return size_bytes_; }
  const Size3& image_size() const { return image_size_; }

private:
  cl_command_queue commands_;
  Memory* staging_;
  std::size_t size_bytes_;
  Size3 image_size_;
  Owned<cl_mem> memory_;
  std::byte* mapped_ = nullptr;
};

}  // namespace cc::opencl
