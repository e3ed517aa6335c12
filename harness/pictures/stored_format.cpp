#include "harness/pictures/stored_format.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

#include "support/parallel.hpp"

namespace cc {
namespace {

// NOLINTBEGIN(modernize-use-designated-initializers)
constexpr auto stored_formats = std::to_array<StoredFormat>({
    {"r8", 61, 9},
    {"r8_snorm", 63, 10},
    {"r8ui", 62, 13},
    {"r8i", 64, 14},
    {"rg8", 49, 16},
    {"rg8_snorm", 51, 17},
    {"rg8ui", 50, 20},
    {"rg8i", 52, 21},
    {"rgb8", 0, 23},
    {"srgb8", 0, 29},
    {"rgba8", 28, 37},
    {"rgba8_snorm", 31, 38},
    {"rgba8ui", 30, 41},
    {"rgba8i", 32, 42},
    {"srgb8_alpha8", 29, 43},
    {"rgba8", 87, 44, 32, {0xFF0000, 0xFF00, 0xFF, 0xFF000000}},
    {"srgb8_alpha8", 91, 50, 32, {0xFF0000, 0xFF00, 0xFF, 0xFF000000}},
    {"rgba8", 88, 0, 32, {0xFF0000, 0xFF00, 0xFF}},
    {"srgb8_alpha8", 93, 0, 32, {0xFF0000, 0xFF00, 0xFF}},
    {"rgb8", 0, 30, 24, {0xFF0000, 0xFF00, 0xFF}},
    {"srgb8", 0, 36, 24, {0xFF0000, 0xFF00, 0xFF}},
    {"rgba8", 65, 1000470001, 8, {0, 0, 0, 0xFF}},
    {"rgba8", 85, 4, 16, {0xF800, 0x7E0, 0x1F}},
    {"rgba8", 86, 8, 16, {0x7C00, 0x3E0, 0x1F, 0x8000}},
    {"rgba8", 0, 6, 16, {0xF800, 0x7C0, 0x3E, 0x1}},
    {"rgba8", 115, 1000340000, 16, {0xF00, 0xF0, 0xF, 0xF000}},
    {"rgba8", 0, 2, 16, {0xF000, 0xF00, 0xF0, 0xF}},
    {"rgb10_a2", 0, 58, 32, {0x3FF00000, 0xFFC00, 0x3FF, 0xC0000000}},
    {"rgb9_e5", 67, 123, 32},
    {"rgb10_a2", 24, 64},
    {"rgb10_a2ui", 25, 68},
    {"r16", 56, 70},
    {"r16_snorm", 58, 71},
    {"r16ui", 57, 74},
    {"r16i", 59, 75},
    {"r16f", 54, 76},
    {"rg16", 35, 77},
    {"rg16_snorm", 37, 78},
    {"rg16ui", 36, 81},
    {"rg16i", 38, 82},
    {"rg16f", 34, 83},
    {"rgb16", 0, 84},
    {"rgb16f", 0, 90},
    {"rgba16", 11, 91},
    {"rgba16_snorm", 13, 92},
    {"rgba16ui", 12, 95},
    {"rgba16i", 14, 96},
    {"rgba16f", 10, 97},
    {"r32ui", 42, 98},
    {"r32i", 43, 99},
    {"r32f", 41, 100},
    {"rg32ui", 17, 101},
    {"rg32i", 18, 102},
    {"rg32f", 16, 103},
    {"rgb32ui", 7, 104},
    {"rgb32i", 8, 105},
    {"rgb32f", 6, 106},
    {"rgba32ui", 3, 107},
    {"rgba32i", 4, 108},
    {"rgba32f", 2, 109},
    {"r11f_g11f_b10f", 26, 122},
    {"depth_component16", 55, 124},
    {"depth_component32f", 40, 126},
    {"compressed_rgb_s3tc_dxt1", 0, 131},
    {"compressed_srgb_s3tc_dxt1", 0, 132},
    {"compressed_rgba_s3tc_dxt1", 71, 133},
    {"compressed_srgb_alpha_s3tc_dxt1", 72, 134},
    {"compressed_rgba_s3tc_dxt3", 74, 135},
    {"compressed_srgb_alpha_s3tc_dxt3", 75, 136},
    {"compressed_rgba_s3tc_dxt5", 77, 137},
    {"compressed_srgb_alpha_s3tc_dxt5", 78, 138},
    {"compressed_red_rgtc1", 80, 139},
    {"compressed_signed_red_rgtc1", 81, 140},
    {"compressed_rg_rgtc2", 83, 141},
    {"compressed_signed_rg_rgtc2", 84, 142},
    {"compressed_rgb_bptc_unsigned_float", 95, 143},
    {"compressed_rgb_bptc_signed_float", 96, 144},
    {"compressed_rgba_bptc_unorm", 98, 145},
    {"compressed_srgb_alpha_bptc_unorm", 99, 146},
});
// NOLINTEND(modernize-use-designated-initializers)

std::optional<StoredFormat> stored_format(std::uint32_t StoredFormat::* numbering,
                                          std::uint32_t number) {
  const auto found = std::ranges::find(stored_formats, number, numbering);
  return number == 0 || found == stored_formats.end() ? std::nullopt : std::optional(*found);
}

/// Three mantissas of 9 bits, and above them one exponent of 5.
Texel shared_exponent_texel(std::uint32_t word) {
  Texel texel = {0, 0, 0, 1};
  for (std::size_t channel = 0; channel < 3; ++channel)
    texel.at(channel) =
        std::ldexp((word >> (9 * channel)) & 0x1FFU, static_cast<int>(word >> 27U) - 24);
  return texel;
}

Texel masked_texel(std::uint32_t word, const ChannelMasks& masks, bool is_signed) {
  Texel texel = {0, 0, 0, 1};
  for (std::size_t channel = 0; channel < masks.size(); ++channel) {
    const std::uint32_t mask = masks.at(channel);
    if (mask == 0) continue;
    const double largest = mask >> std::countr_zero(mask);
    const double code = (word & mask) >> std::countr_zero(mask);
    const double largest_signed = std::floor(largest / 2);
    texel.at(channel) =
        is_signed
            ? std::max((code > largest_signed ? code - largest - 1 : code) / largest_signed, -1.0)
            : code / largest;
  }
  return texel;
}

}  // namespace

const ImageFormat* StoredFormat::as_stored() const {
  return find_image_format(
      std::array<std::string_view, 5>{name, "r8ui", "r16ui", "rgb8ui", "r32ui"}.at(bits / 8));
}

void StoredFormat::unpack(Picture& picture) const {
  if (bits == 0) return;
  const ImageFormat& format = *(picture.spec.format = find_image_format(name));
  picture.is_alpha_only = masks == ChannelMasks{0, 0, 0, 0xFF};
  const Bytes packed = std::exchange(picture.bytes, Bytes(picture.spec.size_bytes()));
  const TexelCodec codec(format);
  const std::size_t size = bits / 8;
  parallel_for(packed.size() / size, 1U << 14U, [&](std::size_t begin, std::size_t end) {
    for (std::size_t i = begin; i < end; ++i) {
      std::uint32_t word = 0;
      std::memcpy(&word, &packed[i * size], size);
      codec.store(&picture.bytes[i * format.texel_bytes()],
                  masks == ChannelMasks{}
                      ? shared_exponent_texel(word)
                      : masked_texel(word, masks, format.scalar.kind == Scalar::Kind::snorm));
    }
  });
}

std::optional<StoredFormat> format_in_dxgi(std::uint32_t number) {
  return stored_format(&StoredFormat::dxgi, number);
}

std::optional<StoredFormat> format_in_vulkan(std::uint32_t number) {
  return stored_format(&StoredFormat::vulkan, number);
}

std::optional<StoredFormat> format_with_masks(std::uint32_t bits, const ChannelMasks& masks,
                                              bool is_signed) {
  const int widest = std::popcount(std::ranges::max(masks, {}, std::popcount<std::uint32_t>));
  if (bits == 0 || bits % 8 != 0 || bits > 32 || widest == 0 || widest > 16 ||
      (is_signed && widest == 1))
    return std::nullopt;
  // By the number of channels, and then by whether 8 bits hold them.
  constexpr std::array<std::array<std::string_view, 2>, 3> plain = {
      {{"r8", "r16"}, {"rg8", "rg16"}, {"rgba8", "rgba16"}}};
  constexpr std::array<std::array<std::string_view, 2>, 3> with_sign = {
      {{"r8_snorm", "r16_snorm"}, {"rg8_snorm", "rg16_snorm"}, {"rgba8_snorm", "rgba16_snorm"}}};
  const std::size_t channels =
      masks[2] != 0 || masks[3] != 0 ? 2 : static_cast<std::size_t>(masks[1] != 0);
  std::string_view name = (is_signed ? with_sign : plain).at(channels).at(widest > 8 ? 1 : 0);
  if (name == "rgba8" && bits == 24) name = "rgb8";
  if (name == "rgba16" && widest == 10) name = "rgb10_a2";
  return StoredFormat{.name = name, .bits = bits, .masks = masks};
}

}  // namespace cc
