// Reads textures back.

#include "backends/opengl/formats.hpp"
#include "recorder/opengl/buffers.hpp"
#include "recorder/opengl/texture.hpp"

namespace cc::recorder {
namespace {

/// While one lives, texels are read into the host's memory with no gaps.
class TightPacking : NonCopyable {
public:
  TightPacking() {
    for (const GLenum name : {GL_PACK_ALIGNMENT, GL_PACK_ROW_LENGTH, GL_PACK_IMAGE_HEIGHT,
                              GL_PACK_SKIP_PIXELS, GL_PACK_SKIP_ROWS, GL_PACK_SKIP_IMAGES,
                              GL_PACK_SWAP_BYTES, GL_PACK_COMPRESSED_BLOCK_SIZE}) {
      usual_[name] = integer(name);
      REAL(glPixelStorei)(name, name == GL_PACK_ALIGNMENT ? 1 : 0);
    }
    // OpenGL ES lacks some of them.
    has_failed();
  }

  // NOLINTNEXTLINE(bugprone-exception-escape): the constructor found those functions.
  ~TightPacking() override {
    for (const auto& [name, value] : usual_) REAL(glPixelStorei)(name, value);
    has_failed();
  }

private:
  BoundBuffer unbound_{GL_PIXEL_PACK_BUFFER, 0};
  std::map<GLenum, GLint> usual_;
};

void read_level(const BoundTexture& bound, const Texture& texture, std::size_t level,
                std::byte* to) {
  const ImageFormat& format = *texture.spec.format;
  const auto own_level = static_cast<GLint>(texture.first_level + level);
  const std::size_t faces = bound.target().name == GL_TEXTURE_CUBE_MAP ? 6 : 1;
  for (std::size_t face = 0; face < faces; ++face, to += texture.spec.layer_bytes(level)) {
    format.is_compressed()
        ? REAL(glGetCompressedTexImage)(bound.face(face), own_level, to)
        : REAL(glGetTexImage)(bound.face(face), own_level, opengl::pixel_format(format),
                              opengl::pixel_type(format), to);
  }
}

/// The one format that OpenGL ES promises to read a framebuffer in.
const ImageFormat& framebuffer_format(Scalar scalar) {
  if (scalar.is_integer())
    return *find_image_format(scalar.kind == Scalar::Kind::sint ? "rgba32i" : "rgba32ui");
  if (scalar.kind == Scalar::Kind::floating) return *find_image_format("rgba32f");
  if (scalar.is_packed()) return *find_image_format("rgb10_a2");
  return *find_image_format(
      fmt::format("rgba{}{}", scalar.bits, scalar.kind == Scalar::Kind::snorm ? "_snorm" : ""));
}

void read_level_by_framebuffer(const BoundTexture& bound, const Texture& texture, std::size_t level,
                               std::byte* to) {
  const ImageFormat& format = *texture.spec.format;
  if (format.is_compressed() || format.is_depth())
    throw Unsupported("OpenGL ES cannot read back texture {}, of {}", texture.name, format.name);
  const ImageFormat& wide = framebuffer_format(format.scalar);
  const TexelCodec from(wide);
  const TexelCodec into(format);
  const auto [width, height, depth] = texture.spec.level_size(level);
  const auto own_level = static_cast<GLint>(texture.first_level + level);
  Bytes slice(wide.texel_bytes() * width * height);

  const GLint usual = integer(GL_READ_FRAMEBUFFER_BINDING);
  GLuint framebuffer = 0;
  REAL(glGenFramebuffers)(1, &framebuffer);
  REAL(glBindFramebuffer)(GL_READ_FRAMEBUFFER, framebuffer);
  for (std::uint32_t z = 0; z < depth; ++z) {
    texture.spec.shape.sides() == 2
        ? REAL(glFramebufferTexture2D)(GL_READ_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, bound.face(z),
                                       texture.name, own_level)
        : REAL(glFramebufferTextureLayer)(GL_READ_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, texture.name,
                                          own_level, static_cast<GLint>(z));
    REAL(glReadPixels)(0, 0, static_cast<GLsizei>(width), static_cast<GLsizei>(height),
                       opengl::pixel_format(wide), opengl::pixel_type(wide), slice.data());
    for (std::size_t at = 0; at < slice.size();
         at += wide.texel_bytes(), to += format.texel_bytes())
      into.store(to, from.load(&slice[at]));
  }
  REAL(glBindFramebuffer)(GL_READ_FRAMEBUFFER, usual);
  REAL(glDeleteFramebuffers)(1, &framebuffer);
}

}  // namespace

Bytes read_texture(const Texture& texture) {
  const BoundTexture bound(texture.name);
  const ImageSpec& spec = texture.spec;
  if (spec.shape.kind == Shape::Kind::buffer) {
    Bytes bytes = read_buffer(bound.level_parameter(0, GL_TEXTURE_BUFFER_DATA_STORE_BINDING));
    bytes.erase(
        bytes.begin(),
        bytes.begin() + std::min<std::ptrdiff_t>(bound.level_parameter(0, GL_TEXTURE_BUFFER_OFFSET),
                                                 std::ssize(bytes)));
    bytes.resize(spec.size_bytes());
    return bytes;
  }
  Bytes bytes(spec.size_bytes());
  const TightPacking packing;
  for (std::size_t level = 0; level < spec.levels; ++level) {
    (is_opengl_es() ? read_level_by_framebuffer : read_level)(bound, texture, level,
                                                              &bytes[spec.level_offset(level)]);
  }
  if (has_failed()) throw Unsupported("the driver does not read back texture {}", texture.name);
  return bytes;
}

}  // namespace cc::recorder
