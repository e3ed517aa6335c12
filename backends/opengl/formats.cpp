#include "backends/opengl/formats.hpp"

#include <glad/gl.h>

#include <map>

namespace cc::opengl {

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
      {"srgb8_alpha8", GL_SRGB8_ALPHA8},
      {"srgb8", GL_SRGB8},
      {"rgb32f", GL_RGB32F},
      {"rgb16f", GL_RGB16F},
      {"rgb9_e5", GL_RGB16F},
      {"rgb16", GL_RGB16},
      {"rgb8", GL_RGB8},
      {"rgb16_snorm", GL_RGB16_SNORM},
      {"rgb8_snorm", GL_RGB8_SNORM},
      {"rgb32i", GL_RGB32I},
      {"rgb16i", GL_RGB16I},
      {"rgb8i", GL_RGB8I},
      {"rgb32ui", GL_RGB32UI},
      {"rgb16ui", GL_RGB16UI},
      {"rgb8ui", GL_RGB8UI},
      {"compressed_rgb_s3tc_dxt1", GL_COMPRESSED_RGB_S3TC_DXT1_EXT},
      {"compressed_rgba_s3tc_dxt1", GL_COMPRESSED_RGBA_S3TC_DXT1_EXT},
      {"compressed_rgba_s3tc_dxt3", GL_COMPRESSED_RGBA_S3TC_DXT3_EXT},
      {"compressed_rgba_s3tc_dxt5", GL_COMPRESSED_RGBA_S3TC_DXT5_EXT},
      {"compressed_srgb_s3tc_dxt1", GL_COMPRESSED_SRGB_S3TC_DXT1_EXT},
      {"compressed_srgb_alpha_s3tc_dxt1", GL_COMPRESSED_SRGB_ALPHA_S3TC_DXT1_EXT},
      {"compressed_srgb_alpha_s3tc_dxt3", GL_COMPRESSED_SRGB_ALPHA_S3TC_DXT3_EXT},
      {"compressed_srgb_alpha_s3tc_dxt5", GL_COMPRESSED_SRGB_ALPHA_S3TC_DXT5_EXT},
      {"compressed_red_rgtc1", GL_COMPRESSED_RED_RGTC1},
      {"compressed_signed_red_rgtc1", GL_COMPRESSED_SIGNED_RED_RGTC1},
      {"compressed_rg_rgtc2", GL_COMPRESSED_RG_RGTC2},
      {"compressed_signed_rg_rgtc2", GL_COMPRESSED_SIGNED_RG_RGTC2},
      {"compressed_rgb_bptc_unsigned_float", GL_COMPRESSED_RGB_BPTC_UNSIGNED_FLOAT},
      {"compressed_rgb_bptc_signed_float", GL_COMPRESSED_RGB_BPTC_SIGNED_FLOAT},
      {"compressed_rgba_bptc_unorm", GL_COMPRESSED_RGBA_BPTC_UNORM},
      {"compressed_srgb_alpha_bptc_unorm", GL_COMPRESSED_SRGB_ALPHA_BPTC_UNORM},
  };
  if (format.is_depth())
    return format.scalar.bits == 16 ? GL_DEPTH_COMPONENT16 : GL_DEPTH_COMPONENT32F;
  return formats.at(format.name);
}

GLenum pixel_format(const ImageFormat& format) {
  if (format.is_depth()) return GL_DEPTH_COMPONENT;
  constexpr std::array<GLenum, 4> plain = {GL_RED, GL_RG, GL_RGB, GL_RGBA};
  constexpr std::array<GLenum, 4> integer = {GL_RED_INTEGER, GL_RG_INTEGER, GL_RGB_INTEGER,
                                             GL_RGBA_INTEGER};
  return (format.scalar.is_integer() ? integer : plain).at(format.channels - 1);
}

GLenum pixel_type(const ImageFormat& format) {
  const Scalar scalar = format.scalar;
  const bool floating = scalar.kind == Scalar::Kind::floating;
  const bool is_signed = scalar.kind == Scalar::Kind::sint || scalar.kind == Scalar::Kind::snorm;
  if (scalar.is_packed())
    return floating ? GL_UNSIGNED_INT_10F_11F_11F_REV : GL_UNSIGNED_INT_2_10_10_10_REV;
  if (floating) return scalar.bits == 16 ? GL_HALF_FLOAT : GL_FLOAT;
  if (scalar.bits == 8) return is_signed ? GL_BYTE : GL_UNSIGNED_BYTE;
  if (scalar.bits == 16) return is_signed ? GL_SHORT : GL_UNSIGNED_SHORT;
  return is_signed ? GL_INT : GL_UNSIGNED_INT;
}

}  // namespace cc::opengl
