#include "backends/opengl/buffer.hpp"

#include "support/parallel.hpp"

namespace cc::opengl {

Handle create_buffer_object() {
  Handle buffer(generate(glGenBuffers), [](GLuint name) { glDeleteBuffers(1, &name); });
  glBindBuffer(GL_COPY_WRITE_BUFFER, buffer.get());
  return buffer;
}

Buffer::Buffer(const BufferSpec& spec) : Buffer(create_buffer_object(), spec.size_bytes) {
  const auto size = static_cast<GLsizeiptr>(round_up(size_bytes_, 16));
  if (spec.placement == Placement::pinned_host) {
    if (GLAD_GL_ARB_buffer_storage == 0)
      throw Unsupported("pinned memory needs GL_ARB_buffer_storage");
    constexpr GLbitfield access =
        GL_MAP_READ_BIT | GL_MAP_WRITE_BIT | GL_MAP_PERSISTENT_BIT | GL_MAP_COHERENT_BIT;
    glBufferStorage(GL_COPY_WRITE_BUFFER, size, nullptr, access | GL_CLIENT_STORAGE_BIT);
    mapped_ = static_cast<std::byte*>(glMapBufferRange(GL_COPY_WRITE_BUFFER, 0, size, access));
  } else {
    glBufferData(GL_COPY_WRITE_BUFFER, size, nullptr, GL_STATIC_COPY);
  }
  check("allocating a buffer");
}

void Buffer::write(ByteView contents) {
  if (mapped_ != nullptr) {
    parallel_copy(contents, mapped_);
    return;
  }
  glMemoryBarrier(GL_BUFFER_UPDATE_BARRIER_BIT);
  glBindBuffer(GL_COPY_WRITE_BUFFER, name());
  glBufferSubData(GL_COPY_WRITE_BUFFER, 0, static_cast<GLsizeiptr>(contents.size()),
                  contents.data());
  glFinish();
  check("writing a buffer");
}

void Buffer::read(ByteSpan contents) {
  if (mapped_ != nullptr) {
    parallel_copy({mapped_, contents.size()}, contents.data());
    return;
  }
  glMemoryBarrier(GL_BUFFER_UPDATE_BARRIER_BIT);
  glBindBuffer(GL_COPY_READ_BUFFER, name());
  glGetBufferSubData(GL_COPY_READ_BUFFER, 0, static_cast<GLsizeiptr>(contents.size()),
                     contents.data());
  check("reading a buffer");
}

void copy_bytes(const Buffer& from, std::size_t from_offset, const Buffer& to,
                std::size_t to_offset, std::size_t size_bytes) {
  glBindBuffer(GL_COPY_READ_BUFFER, from.name());
  glBindBuffer(GL_COPY_WRITE_BUFFER, to.name());
  glCopyBufferSubData(GL_COPY_READ_BUFFER, GL_COPY_WRITE_BUFFER, static_cast<GLintptr>(from_offset),
                      static_cast<GLintptr>(to_offset), static_cast<GLsizeiptr>(size_bytes));
}

}  // namespace cc::opengl
