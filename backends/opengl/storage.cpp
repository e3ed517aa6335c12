#include "backends/opengl/storage.hpp"

#include "support/parallel.hpp"

namespace cc::opengl {
namespace {

GLenum internal_format(const ImageFormat& format) {
  static const std::map<std::string_view, GLenum> formats = {
      {"rgba32f", GL_RGBA32F},
      {"rgba16f", GL_RGBA16F},
      {"r32f", GL_R32F},
      {"rgba8", GL_RGBA8},
      {"rgba8_snorm", GL_RGBA8_SNORM},
      {"rg32f", GL_RG32F},
      {"rg16f", GL_RG16F},
      {"r11f_g11f_b10f", GL_R11F_G11F_B10F},
      {"r16f", GL_R16F},
      {"rgba16", GL_RGBA16},
      {"rgb10_a2", GL_RGB10_A2},
      {"rg16", GL_RG16},
      {"rg8", GL_RG8},
      {"r16", GL_R16},
      {"r8", GL_R8},
      {"rgba16_snorm", GL_RGBA16_SNORM},
      {"rg16_snorm", GL_RG16_SNORM},
      {"rg8_snorm", GL_RG8_SNORM},
      {"r16_snorm", GL_R16_SNORM},
      {"r8_snorm", GL_R8_SNORM},
      {"rgba32i", GL_RGBA32I},
      {"rgba16i", GL_RGBA16I},
      {"rgba8i", GL_RGBA8I},
      {"r32i", GL_R32I},
      {"rg32i", GL_RG32I},
      {"rg16i", GL_RG16I},
      {"rg8i", GL_RG8I},
      {"r16i", GL_R16I},
      {"r8i", GL_R8I},
      {"rgba32ui", GL_RGBA32UI},
      {"rgba16ui", GL_RGBA16UI},
      {"rgba8ui", GL_RGBA8UI},
      {"r32ui", GL_R32UI},
      {"rgb10_a2ui", GL_RGB10_A2UI},
      {"rg32ui", GL_RG32UI},
      {"rg16ui", GL_RG16UI},
      {"rg8ui", GL_RG8UI},
      {"r16ui", GL_R16UI},
      {"r8ui", GL_R8UI},
  };
  return formats.at(format.name);
}

GLenum pixel_format(const ImageFormat& format) {
  constexpr std::array<GLenum, 4> plain = {GL_RED, GL_RG, GL_RGB, GL_RGBA};
  constexpr std::array<GLenum, 4> integer = {GL_RED_INTEGER, GL_RG_INTEGER, GL_RGB_INTEGER,
                                             GL_RGBA_INTEGER};
  return (format.scalar.is_integer() ? integer : plain).at(format.channels - 1);
}

GLenum pixel_type(const ImageFormat& format) {
  const Scalar scalar = format.scalar;
  const bool real = scalar.kind == Scalar::Kind::real;
  const bool is_signed = scalar.kind == Scalar::Kind::sint || scalar.kind == Scalar::Kind::snorm;
  if (scalar.is_packed())
    return real ? GL_UNSIGNED_INT_10F_11F_11F_REV : GL_UNSIGNED_INT_2_10_10_10_REV;
  if (real) return scalar.bits == 16 ? GL_HALF_FLOAT : GL_FLOAT;
  if (scalar.bits == 8) return is_signed ? GL_BYTE : GL_UNSIGNED_BYTE;
  if (scalar.bits == 16) return is_signed ? GL_SHORT : GL_UNSIGNED_SHORT;
  return is_signed ? GL_INT : GL_UNSIGNED_INT;
}

GLenum target_of(Shape shape) {
  if (shape.dimensions == 3) return GL_TEXTURE_3D;
  if (shape.dimensions == 2) return shape.layered ? GL_TEXTURE_2D_ARRAY : GL_TEXTURE_2D;
  return shape.layered ? GL_TEXTURE_1D_ARRAY : GL_TEXTURE_1D;
}

std::array<GLsizei, 3> sides_of(const ImageSpec& spec) {
  return {static_cast<GLsizei>(spec.size[0]), static_cast<GLsizei>(spec.size[1]),
          static_cast<GLsizei>(spec.size[2])};
}

}  // namespace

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

Texture::Texture(const ImageSpec& spec)
    : texture_(generate(glGenTextures), [](GLuint name) { glDeleteTextures(1, &name); }),
      spec_(spec),
      target_(target_of(spec.shape)) {
  const auto [width, height, depth] = sides_of(spec);
  const GLenum format = internal_format(*spec.format);
  bind_sampler(0);
  switch (spec.shape.coordinates()) {
    case 1: glTexStorage1D(target_, 1, format, width); break;
    case 2: glTexStorage2D(target_, 1, format, width, height); break;
    default: glTexStorage3D(target_, 1, format, width, height, depth);
  }
  constexpr std::array wraps = {GL_CLAMP_TO_EDGE, GL_REPEAT, GL_MIRRORED_REPEAT,
                                GL_CLAMP_TO_BORDER};
  for (const GLenum axis : {GL_TEXTURE_WRAP_S, GL_TEXTURE_WRAP_T, GL_TEXTURE_WRAP_R})
    glTexParameteri(target_, axis, wraps.at(static_cast<std::size_t>(spec.sampler.wrap)));
  for (const GLenum filter : {GL_TEXTURE_MIN_FILTER, GL_TEXTURE_MAG_FILTER})
    glTexParameteri(target_, filter,
                    spec.sampler.filter == Filter::linear ? GL_LINEAR : GL_NEAREST);
  if (spec.format->scalar.is_integer()) {
    glTexParameterIiv(target_, GL_TEXTURE_BORDER_COLOR, spec.sampler.whole_border().data());
  } else {
    glTexParameterfv(target_, GL_TEXTURE_BORDER_COLOR, spec.sampler.border.data());
  }
  check("allocating an image");
}

void Texture::write(ByteView contents) {
  const auto [width, height, depth] = sides_of(spec_);
  const GLenum format = pixel_format(*spec_.format);
  const GLenum type = pixel_type(*spec_.format);
  glMemoryBarrier(GL_TEXTURE_UPDATE_BARRIER_BIT);
  glPixelStorei(GL_UNPACK_ALIGNMENT, 1);
  bind_sampler(0);
  switch (spec_.shape.coordinates()) {
    case 1: glTexSubImage1D(target_, 0, 0, width, format, type, contents.data()); break;
    case 2: glTexSubImage2D(target_, 0, 0, 0, width, height, format, type, contents.data()); break;
    default:
      glTexSubImage3D(target_, 0, 0, 0, 0, width, height, depth, format, type, contents.data());
  }
  glFinish();
  check("writing an image");
}

void Texture::read(ByteSpan contents) {
  glMemoryBarrier(GL_TEXTURE_UPDATE_BARRIER_BIT);
  glPixelStorei(GL_PACK_ALIGNMENT, 1);
  bind_sampler(0);
  glGetTexImage(target_, 0, pixel_format(*spec_.format), pixel_type(*spec_.format),
                contents.data());
  check("reading an image");
}

void Texture::bind_image(GLuint unit, GLenum access) const {
  glBindImageTexture(unit, texture_.get(), 0, GL_TRUE, 0, access, internal_format(*spec_.format));
}

void Texture::bind_sampler(GLuint unit) const {
  glActiveTexture(GL_TEXTURE0 + unit);
  glBindTexture(target_, texture_.get());
}

}  // namespace cc::opengl
