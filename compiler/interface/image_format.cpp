#include "compiler/interface/image_format.hpp"

#include <spirv/unified1/spirv.h>

#include <algorithm>
#include <array>
#include <cmath>

namespace cc {
namespace {

constexpr ImageFormat make(std::string_view name, SpvImageFormat spirv, Scalar::Kind kind,
                           std::uint8_t bits, std::size_t channels) {
  return {
      .name = name, .spirv = spirv, .scalar = {.kind = kind, .bits = bits}, .channels = channels};
}

using Coding = ImageFormat::Coding;

/// One that only samplers read.
constexpr ImageFormat sampled(std::string_view name, Scalar::Kind kind, std::uint8_t bits,
                              std::size_t channels, Coding coding = Coding::plain) {
  return {
      .name = name, .scalar = {.kind = kind, .bits = bits}, .channels = channels, .coding = coding};
}

constexpr ImageFormat srgb(std::string_view name, std::size_t channels,
                           Coding coding = Coding::plain) {
  ImageFormat format = sampled(name, Scalar::Kind::unorm, 8, channels, coding);
  format.srgb = true;
  return format;
}

constexpr std::array formats = {
    make("rgba32f", SpvImageFormatRgba32f, Scalar::Kind::floating, 32, 4),
    make("rgba16f", SpvImageFormatRgba16f, Scalar::Kind::floating, 16, 4),
    make("r32f", SpvImageFormatR32f, Scalar::Kind::floating, 32, 1),
    make("rgba8", SpvImageFormatRgba8, Scalar::Kind::unorm, 8, 4),
    make("rgba8_snorm", SpvImageFormatRgba8Snorm, Scalar::Kind::snorm, 8, 4),
    make("rg32f", SpvImageFormatRg32f, Scalar::Kind::floating, 32, 2),
    make("rg16f", SpvImageFormatRg16f, Scalar::Kind::floating, 16, 2),
    make("r11f_g11f_b10f", SpvImageFormatR11fG11fB10f, Scalar::Kind::floating, 11, 3),
    make("r16f", SpvImageFormatR16f, Scalar::Kind::floating, 16, 1),
    make("rgba16", SpvImageFormatRgba16, Scalar::Kind::unorm, 16, 4),
    make("rgb10_a2", SpvImageFormatRgb10A2, Scalar::Kind::unorm, 10, 4),
    make("rg16", SpvImageFormatRg16, Scalar::Kind::unorm, 16, 2),
    make("rg8", SpvImageFormatRg8, Scalar::Kind::unorm, 8, 2),
    make("r16", SpvImageFormatR16, Scalar::Kind::unorm, 16, 1),
    make("r8", SpvImageFormatR8, Scalar::Kind::unorm, 8, 1),
    make("rgba16_snorm", SpvImageFormatRgba16Snorm, Scalar::Kind::snorm, 16, 4),
    make("rg16_snorm", SpvImageFormatRg16Snorm, Scalar::Kind::snorm, 16, 2),
    make("rg8_snorm", SpvImageFormatRg8Snorm, Scalar::Kind::snorm, 8, 2),
    make("r16_snorm", SpvImageFormatR16Snorm, Scalar::Kind::snorm, 16, 1),
    make("r8_snorm", SpvImageFormatR8Snorm, Scalar::Kind::snorm, 8, 1),
    make("rgba32i", SpvImageFormatRgba32i, Scalar::Kind::sint, 32, 4),
    make("rgba16i", SpvImageFormatRgba16i, Scalar::Kind::sint, 16, 4),
    make("rgba8i", SpvImageFormatRgba8i, Scalar::Kind::sint, 8, 4),
    make("r32i", SpvImageFormatR32i, Scalar::Kind::sint, 32, 1),
    make("rg32i", SpvImageFormatRg32i, Scalar::Kind::sint, 32, 2),
    make("rg16i", SpvImageFormatRg16i, Scalar::Kind::sint, 16, 2),
    make("rg8i", SpvImageFormatRg8i, Scalar::Kind::sint, 8, 2),
    make("r16i", SpvImageFormatR16i, Scalar::Kind::sint, 16, 1),
    make("r8i", SpvImageFormatR8i, Scalar::Kind::sint, 8, 1),
    make("rgba32ui", SpvImageFormatRgba32ui, Scalar::Kind::uint, 32, 4),
    make("rgba16ui", SpvImageFormatRgba16ui, Scalar::Kind::uint, 16, 4),
    make("rgba8ui", SpvImageFormatRgba8ui, Scalar::Kind::uint, 8, 4),
    make("r32ui", SpvImageFormatR32ui, Scalar::Kind::uint, 32, 1),
    make("rgb10_a2ui", SpvImageFormatRgb10a2ui, Scalar::Kind::uint, 10, 4),
    make("rg32ui", SpvImageFormatRg32ui, Scalar::Kind::uint, 32, 2),
    make("rg16ui", SpvImageFormatRg16ui, Scalar::Kind::uint, 16, 2),
    make("rg8ui", SpvImageFormatRg8ui, Scalar::Kind::uint, 8, 2),
    make("r16ui", SpvImageFormatR16ui, Scalar::Kind::uint, 16, 1),
    make("r8ui", SpvImageFormatR8ui, Scalar::Kind::uint, 8, 1),
    srgb("srgb8_alpha8", 4),
    srgb("srgb8", 3),
    sampled("rgb32f", Scalar::Kind::floating, 32, 3),
    sampled("rgb16f", Scalar::Kind::floating, 16, 3),
    // A half holds each of its values exactly, so back ends hold it as rgb16f.
    sampled("rgb9_e5", Scalar::Kind::floating, 16, 3),
    sampled("rgb16", Scalar::Kind::unorm, 16, 3),
    sampled("rgb8", Scalar::Kind::unorm, 8, 3),
    sampled("rgb16_snorm", Scalar::Kind::snorm, 16, 3),
    sampled("rgb8_snorm", Scalar::Kind::snorm, 8, 3),
    sampled("rgb32i", Scalar::Kind::sint, 32, 3),
    sampled("rgb16i", Scalar::Kind::sint, 16, 3),
    sampled("rgb8i", Scalar::Kind::sint, 8, 3),
    sampled("rgb32ui", Scalar::Kind::uint, 32, 3),
    sampled("rgb16ui", Scalar::Kind::uint, 16, 3),
    sampled("rgb8ui", Scalar::Kind::uint, 8, 3),
    sampled("depth_component16", Scalar::Kind::unorm, 16, 1, Coding::depth),
    // Not every device has 24-bit depth, and no compute shader sees the stencil, so back ends hold
    // all of these as floats.
    sampled("depth_component32f", Scalar::Kind::floating, 32, 1, Coding::depth),
    sampled("depth_component24", Scalar::Kind::floating, 32, 1, Coding::depth),
    sampled("depth_component32", Scalar::Kind::floating, 32, 1, Coding::depth),
    sampled("depth24_stencil8", Scalar::Kind::floating, 32, 1, Coding::depth),
    sampled("depth32f_stencil8", Scalar::Kind::floating, 32, 1, Coding::depth),
    sampled("compressed_rgb_s3tc_dxt1", Scalar::Kind::unorm, 8, 3, Coding::bc1),
    sampled("compressed_rgba_s3tc_dxt1", Scalar::Kind::unorm, 8, 4, Coding::bc1),
    sampled("compressed_rgba_s3tc_dxt3", Scalar::Kind::unorm, 8, 4, Coding::bc2),
    sampled("compressed_rgba_s3tc_dxt5", Scalar::Kind::unorm, 8, 4, Coding::bc3),
    srgb("compressed_srgb_s3tc_dxt1", 3, Coding::bc1),
    srgb("compressed_srgb_alpha_s3tc_dxt1", 4, Coding::bc1),
    srgb("compressed_srgb_alpha_s3tc_dxt3", 4, Coding::bc2),
    srgb("compressed_srgb_alpha_s3tc_dxt5", 4, Coding::bc3),
    sampled("compressed_red_rgtc1", Scalar::Kind::unorm, 8, 1, Coding::bc4),
    sampled("compressed_signed_red_rgtc1", Scalar::Kind::snorm, 8, 1, Coding::bc4),
    sampled("compressed_rg_rgtc2", Scalar::Kind::unorm, 8, 2, Coding::bc5),
    sampled("compressed_signed_rg_rgtc2", Scalar::Kind::snorm, 8, 2, Coding::bc5),
    sampled("compressed_rgb_bptc_unsigned_float", Scalar::Kind::floating, 16, 3, Coding::bc6h),
    sampled("compressed_rgb_bptc_signed_float", Scalar::Kind::floating, 16, 3, Coding::bc6h),
    sampled("compressed_rgba_bptc_unorm", Scalar::Kind::unorm, 8, 4, Coding::bc7),
    srgb("compressed_srgb_alpha_bptc_unorm", 4, Coding::bc7),
};

}  // namespace

std::span<const ImageFormat> image_formats() { return formats; }

const ImageFormat* find_image_format(std::string_view name) {
  if (name.ends_with("_ext") || name.ends_with("_arb")) name.remove_suffix(4);
  const auto found = std::ranges::find(formats, name, &ImageFormat::name);
  return found == formats.end() ? nullptr : &*found;
}

const ImageFormat* find_spirv_format(std::uint32_t spirv) {
  const auto found = std::ranges::find(formats, spirv, &ImageFormat::spirv);
  return found == formats.end() || spirv == SpvImageFormatUnknown ? nullptr : &*found;
}

const ImageFormat* with_alpha(const ImageFormat* format) {
  if (format->channels != 3 || format->scalar.is_packed() || format->is_compressed()) return format;
  return std::ranges::find_if(formats, [&](const ImageFormat& other) {
    return other.channels == 4 && other.scalar == format->scalar && other.srgb == format->srgb;
  });
}

const ImageFormat* storable_format(const ImageFormat& format) {
  if (format.name == "srgb8_alpha8") return find_image_format("rgba8");
  return format.spirv == SpvImageFormatUnknown ? nullptr : &format;
}

Layout texel_layout(const ImageFormat& format) {
  Layout layout{.tail = {.count = 0, .stride = format.texel_bytes()}};
  if (format.is_compressed()) {
    layout.fields = {{.name = "block[].byte[]",
                      .scalar = {.kind = Scalar::Kind::uint, .bits = 8},
                      .arrays = {layout.tail, {.count = format.texel_bytes(), .stride = 1}}}};
    return layout;
  }
  for (std::size_t channel = 0; channel < format.channels; ++channel) {
    Field field{.name = std::string("texel[].") + std::string_view("rgba").at(channel),
                .scalar = format.scalar,
                .arrays = {layout.tail}};
    if (format.scalar.is_packed()) {
      // The last channel takes what is left of the word.
      field.scalar.shift = static_cast<std::uint8_t>(channel * format.scalar.bits);
      field.scalar.bits = std::min<std::uint8_t>(format.scalar.bits, 32 - field.scalar.shift);
    } else {
      field.offset = channel * format.scalar.size_bytes();
    }
    layout.fields.push_back(field);
  }
  return layout;
}

Texel TexelCodec::load(const std::byte* at) const {
  Texel texel = {0, 0, 0, 1};
  for (std::size_t channel = 0; const Field& field : layout_.fields)
    texel.at(channel++) = load_value(at + field.offset, field.scalar);
  return texel;
}

void TexelCodec::store(std::byte* at, const Texel& texel) const {
  for (std::size_t channel = 0; const Field& field : layout_.fields) {
    const double value = texel.at(channel++);
    store_value(at + field.offset, field.scalar,
                field.scalar.is_integer() ? std::nearbyint(value) : value);
  }
}

std::array<std::uint32_t, 4> clear_colour(const ImageFormat& format, const std::byte* texel) {
  const Texel stored = TexelCodec(format).load(texel);
  std::array<std::uint32_t, 4> words{};
  std::ranges::transform(format.srgb ? srgb_to_linear(stored) : stored, words.begin(),
                         [&](double part) {
                           return static_cast<std::uint32_t>(
                               encode(part, format.scalar.is_integer() ? uint32 : float32));
                         });
  return words;
}

Texel srgb_to_linear(Texel texel) {
  for (double& part : std::span(texel).first(3))
    part = part <= 0.04045 ? part / 12.92 : std::pow((part + 0.055) / 1.055, 2.4);
  return texel;
}

Texel linear_to_srgb(Texel texel) {
  for (double& part : std::span(texel).first(3))
    part = part <= 0.0031308 ? part * 12.92 : (1.055 * std::pow(part, 1 / 2.4)) - 0.055;
  return texel;
}

}  // namespace cc
