#pragma once

#include "backends/opengl/gl.hpp"

namespace cc::opengl {

class Buffer final : public Storage {
public:
  /// With `staging`, a pinned buffer, transfers go through that.
  explicit Buffer(const BufferSpec& spec, Buffer* staging = nullptr);

  void write(ByteView contents) override;
  void read(ByteSpan contents) override;

  GLuint name() const { return buffer_.get(); }
  std::size_t size_bytes() const { return size_bytes_; }

private:
  Handle buffer_;
  std::size_t size_bytes_;
  Buffer* staging_;
  std::byte* mapped_ = nullptr;
};

/// Queues a copy between two buffers.
void copy_bytes(const Buffer& from, std::size_t from_offset, const Buffer& to,
                std::size_t to_offset, std::size_t size_bytes);

class Texture final : public Storage {
public:
  explicit Texture(const ImageSpec& spec);

  void write(ByteView contents) override;
  void read(ByteSpan contents) override;

  void bind_image(GLuint unit, GLenum access) const;
  void bind_sampler(GLuint unit) const;

  GLuint name() const { return texture_.get(); }
  const ImageSpec& spec() const { return spec_; }

private:
  Handle texture_;
  ImageSpec spec_;
  GLenum target_;
};

}  // namespace cc::opengl
