// An OpenGL buffer object, either plain or persistently mapped. sparse.hpp makes a third kind.
#pragma once

#include "backends/opengl/gl.hpp"

namespace cc::opengl {

class Buffer : public Storage {
public:
  /// A plain or a pinned buffer.
  explicit Buffer(const BufferSpec& spec);

  void write(ByteView contents) override;
  void read(ByteSpan contents) override;

  GLuint name() const { return buffer_.get(); }
  std::size_t size_bytes() const { return size_bytes_; }

protected:
  Buffer(Handle buffer, std::size_t size_bytes)
      : buffer_(std::move(buffer)), size_bytes_(size_bytes) {}

  Handle buffer_;

private:
  std::size_t size_bytes_;
  std::byte* mapped_ = nullptr;
};

/// A buffer object with no storage yet, bound to GL_COPY_WRITE_BUFFER.
Handle create_buffer_object();

/// Queues a copy between two buffers.
void copy_bytes(const Buffer& from, std::size_t from_offset, const Buffer& to,
                std::size_t to_offset, std::size_t size_bytes);

}  // namespace cc::opengl
