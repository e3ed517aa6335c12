// The clears, copies and mipmaps between dispatches, which a workload can replay.

#include "recorder/opengl/buffers.hpp"
#include "recorder/opengl/views.hpp"

namespace cc::recorder {
namespace {

using recording::Command;
using recording::Operand;

/// Makes the call, and records the command that `describe` gives if the frame has begun.
template <typename... Args>
void transfer(const char* call, const auto& describe, void (*real)(Args...),
              std::type_identity_t<Args>... args) {
  if (!frame_recorder().is_recording()) return real(args...);
  frame_recorder().record(call, describe, [&] { real(args...); });
}

Command command_of(Command::Kind kind, std::vector<Operand> operands) {
  if (std::ranges::count(operands, recording::none, &Operand::object) != 0)
    throw Unsupported("it is outside its buffer or texture");
  return {.kind = kind, .operands = std::move(operands)};
}

/// A size of -1 goes to the end.
Operand words_of(GLuint buffer, GLintptr offset, GLsizeiptr size, bool is_written) {
  if (size == 0) throw Unsupported("it is empty");
  Operand operand =
      record_buffer(buffer,
                    {.first = static_cast<std::size_t>(offset),
                     .count = static_cast<std::size_t>(std::max<GLsizeiptr>(size, 0))},
                    is_written);
  if (operand.part.bytes.first % 4 != 0 || operand.part.bytes.count % 4 != 0)
    throw Unsupported("it does not cover whole 4-byte words");
  return operand;
}

Command buffer_clear(GLuint buffer, GLintptr offset = 0, GLsizeiptr size = -1) {
  return command_of(Command::Kind::clear, {words_of(buffer, offset, size, true)});
}

Command buffer_copy(GLuint from, GLuint to, GLintptr from_offset, GLintptr to_offset,
                    GLsizeiptr size) {
  return command_of(Command::Kind::copy, {words_of(from, from_offset, size, false),
                                          words_of(to, to_offset, size, true)});
}

struct Box {
  std::array<GLint, 3> corner;
  std::array<GLsizei, 3> size;
};

/// A whole level, or one layer of it.
Operand level_of(GLuint name, GLint level, const std::optional<Box>& box, bool is_written) {
  const Texture texture = describe_texture(name);
  const ImageSpec& image = texture.spec;
  TextureUse use{.levels = {.first = level - texture.first_level, .count = 1},
                 .may_be_written = is_written};
  if (image.format == nullptr || use.levels.first >= image.levels) return {};
  if (texture.is_converted)
    throw Unsupported("workload files do not support the format of texture {}", name);
  const Size3 whole = image.level_size(use.levels.first);
  for (std::size_t axis = 0; box && axis < whole.size(); ++axis) {
    if (std::cmp_equal(box->size.at(axis), whole.at(axis))) continue;
    if (axis != image.shape.dimensions || box->size.at(axis) != 1)
      throw Unsupported("it takes only part of a level of texture {}", name);
    use.layer = box->corner.at(axis);
  }
  return record_texture(texture, use);
}

Command texture_clear(GLuint texture, GLint level, const std::optional<Box>& box) {
  return command_of(Command::Kind::clear, {level_of(texture, level, box, true)});
}

Command mipmaps_of(GLuint name) {
  const Texture texture = describe_texture(name);
  const BoundTexture bound(name);
  const ImageSpec& image = texture.spec;
  const bool is_immutable = bound.parameter(GL_TEXTURE_IMMUTABLE_FORMAT) == GL_TRUE;
  if (image.format == nullptr || image.levels == 1 || image.format->is_compressed() ||
      image.format->is_depth() || bound.parameter(GL_TEXTURE_BASE_LEVEL) != 0 ||
      std::cmp_less(bound.parameter(GL_TEXTURE_MAX_LEVEL) + 1, image.levels) ||
      (!is_immutable && image.levels != image.most_levels()))
    throw Unsupported("it changes the levels that texture {} has", name);
  return command_of(
      Command::Kind::mipmaps,
      {record_texture(texture, {.levels = {.count = image.levels}, .may_be_written = true})});
}

GLuint texture_bound_to(GLenum name) {
  const auto target = std::ranges::find(texture_targets(), name, &TextureTarget::name);
  return target == texture_targets().end() ? 0 : integer(target->binding);
}

}  // namespace
}  // namespace cc::recorder

using namespace cc::recorder;

extern "C" {

void glClearBufferData(GLenum target, GLenum internal, GLenum format, GLenum type,
                       const void* data) {
  transfer(
      __func__, [&] { return buffer_clear(BoundBuffer::bound_to(target)); },
      REAL(glClearBufferData), target, internal, format, type, data);
}

void glClearBufferSubData(GLenum target, GLenum internal, GLintptr offset, GLsizeiptr size,
                          GLenum format, GLenum type, const void* data) {
  transfer(
      __func__, [&] { return buffer_clear(BoundBuffer::bound_to(target), offset, size); },
      REAL(glClearBufferSubData), target, internal, offset, size, format, type, data);
}

void glClearNamedBufferData(GLuint buffer, GLenum internal, GLenum format, GLenum type,
                            const void* data) {
  transfer(
      __func__, [&] { return buffer_clear(buffer); }, REAL(glClearNamedBufferData), buffer,
      internal, format, type, data);
}

void glClearNamedBufferSubData(GLuint buffer, GLenum internal, GLintptr offset, GLsizeiptr size,
                               GLenum format, GLenum type, const void* data) {
  transfer(
      __func__, [&] { return buffer_clear(buffer, offset, size); }, REAL(glClearNamedBufferSubData),
      buffer, internal, offset, size, format, type, data);
}

void glCopyBufferSubData(GLenum from, GLenum to, GLintptr from_offset, GLintptr to_offset,
                         GLsizeiptr size) {
  const auto describe = [&] {
    return buffer_copy(BoundBuffer::bound_to(from), BoundBuffer::bound_to(to), from_offset,
                       to_offset, size);
  };
  transfer(__func__, describe, REAL(glCopyBufferSubData), from, to, from_offset, to_offset, size);
}

void glCopyNamedBufferSubData(GLuint from, GLuint to, GLintptr from_offset, GLintptr to_offset,
                              GLsizeiptr size) {
  transfer(
      __func__, [&] { return buffer_copy(from, to, from_offset, to_offset, size); },
      REAL(glCopyNamedBufferSubData), from, to, from_offset, to_offset, size);
}

void glClearTexImage(GLuint texture, GLint level, GLenum format, GLenum type, const void* data) {
  transfer(
      __func__, [&] { return texture_clear(texture, level, std::nullopt); }, REAL(glClearTexImage),
      texture, level, format, type, data);
}

void glClearTexSubImage(GLuint texture, GLint level, GLint x, GLint y, GLint z, GLsizei width,
                        GLsizei height, GLsizei depth, GLenum format, GLenum type,
                        const void* data) {
  transfer(
      __func__,
      [&] { return texture_clear(texture, level, Box{{x, y, z}, {width, height, depth}}); },
      REAL(glClearTexSubImage), texture, level, x, y, z, width, height, depth, format, type, data);
}

void glCopyImageSubData(GLuint from, GLenum from_target, GLint from_level, GLint from_x,
                        GLint from_y, GLint from_z, GLuint to, GLenum to_target, GLint to_level,
                        GLint to_x, GLint to_y, GLint to_z, GLsizei width, GLsizei height,
                        GLsizei depth) {
  const auto describe = [&] {
    if (from_target == GL_RENDERBUFFER || to_target == GL_RENDERBUFFER)
      throw cc::Unsupported("it names a renderbuffer");
    if (describe_texture(from).spec.format != describe_texture(to).spec.format)
      throw cc::Unsupported("textures {} and {} differ in format", from, to);
    const std::array size = {width, height, depth};
    return command_of(Command::Kind::copy,
                      {level_of(from, from_level, Box{{from_x, from_y, from_z}, size}, false),
                       level_of(to, to_level, Box{{to_x, to_y, to_z}, size}, true)});
  };
  transfer(__func__, describe, REAL(glCopyImageSubData), from, from_target, from_level, from_x,
           from_y, from_z, to, to_target, to_level, to_x, to_y, to_z, width, height, depth);
}

void glGenerateMipmap(GLenum target) {
  transfer(
      __func__, [&] { return mipmaps_of(texture_bound_to(target)); }, REAL(glGenerateMipmap),
      target);
}

void glGenerateTextureMipmap(GLuint texture) {
  transfer(__func__, [&] { return mipmaps_of(texture); }, REAL(glGenerateTextureMipmap), texture);
}
}
