#include "backends/opengl/copy_kernel.hpp"

#include <algorithm>
#include <bit>

namespace cc::opengl {
namespace {

constexpr std::size_t group_bytes = std::size_t{256} * 16;

constexpr const char* copy_source = R"(#version 430
layout(local_size_x = 256) in;
layout(std430, binding = 0) readonly restrict buffer From { uvec4 from[]; };
layout(std430, binding = 1) writeonly restrict buffer To { uvec4 to[]; };
void main() {
  uint i = gl_GlobalInvocationID.x;
  if (i < uint(to.length())) to[i] = from[i];
}
)";

}  // namespace

CopyKernel::CopyKernel()
    : program_(glCreateShaderProgramv(GL_COMPUTE_SHADER, 1, &copy_source),
               [](GLuint name) { glDeleteProgram(name); }),
      piece_bytes_(std::min(std::bit_floor(get_integer(GL_MAX_SHADER_STORAGE_BLOCK_SIZE)),
                            16384 * group_bytes)) {}

void CopyKernel::copy(const Buffer& from, const Buffer& to) const {
  // Every buffer is allocated in whole vectors.
  const std::size_t total = round_up(from.size_bytes(), 16);
  glUseProgram(program_.get());
  for (std::size_t at = 0; at < total; at += piece_bytes_) {
    const std::size_t size = std::min(piece_bytes_, total - at);
    for (GLuint unit = 0; const Buffer* buffer : {&from, &to}) {
      glBindBufferRange(GL_SHADER_STORAGE_BUFFER, unit++, buffer->name(), static_cast<GLintptr>(at),
                        static_cast<GLsizeiptr>(size));
    }
    glDispatchCompute(static_cast<GLuint>(round_up(size, group_bytes) / group_bytes), 1, 1);
  }
  glMemoryBarrier(GL_ALL_BARRIER_BITS);
}

}  // namespace cc::opengl
