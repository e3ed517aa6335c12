// An OpenCL buffer. Uploads and downloads pass through pinned staging memory where the device has
// memory of its own.
#pragma once

#include "backends/opencl/cl.hpp"

namespace cc::opencl {

/// A buffer, or an image as packed texels.
class Memory final : public Storage {
public:
  Memory(const Queue& queue, std::size_t size_bytes, Placement placement,
         const ImageSpec& image = {});
  ~Memory() override;

  void write(ByteView contents) override;
  void read(ByteSpan contents) override;
  /// Queues a copy. `event` may be null.
  cl_int enqueue_copy(const Range& bytes, const Memory& to, std::size_t to_offset,
                      cl_event* event) const;

  cl_mem handle() const { return memory_.get(); }
  std::size_t size_bytes() const { return size_bytes_; }
  const ImageSpec& image() const { return image_; }

private:
  cl_command_queue commands_;
  Memory* staging_;
  std::size_t size_bytes_;
  ImageSpec image_;
  Owned<cl_mem> memory_;
  std::byte* mapped_ = nullptr;
};

}  // namespace cc::opencl
