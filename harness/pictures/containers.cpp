// DDS and KTX 2: a header, and then a GPU's own texels.

#include <stb_image.h>
#include <zstd.h>

#include <algorithm>
#include <cstring>
#include <map>

#include "harness/pictures/picture.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace cc {
namespace {

/// A format's numbers in Direct3D and Vulkan; 0 where one lacks it.
struct FormatCodes {
  std::string_view name;
  std::uint32_t dxgi = 0;
  std::uint32_t vulkan = 0;
  bool blue_first = false;
};

// NOLINTBEGIN(modernize-use-designated-initializers)
constexpr auto format_codes = std::to_array<FormatCodes>({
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
    {"rgba8", 87, 44, true},
    {"srgb8_alpha8", 91, 50, true},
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

/// A file's bytes, of which no read passes the end.
struct Container {
  std::string_view file;
  const std::string* name;

  std::string_view piece(std::uint64_t offset, std::uint64_t size) const {
    if (offset > file.size() || size > file.size() - offset)
      throw InputError("{}: it is cut short: it has {} bytes, and needs {} from byte {}", *name,
                       file.size(), size, offset);
    return file.substr(offset, size);
  }

  template <typename Word = std::uint32_t>
  Word word(std::size_t offset) const {
    Word value = 0;
    const std::string_view bytes = piece(offset, sizeof value);
    std::memcpy(&value, bytes.data(), bytes.size());
    return value;
  }

  FormatCodes format(std::uint32_t FormatCodes::* which, std::uint32_t code,
                     const char* kind) const {
    const auto* found = std::ranges::find(format_codes, code, which);
    if (code == 0 || found == format_codes.end())
      throw InputError("{}: its {} is {}, which is none of the formats that images can have", *name,
                       kind, code);
    return *found;
  }
};

/// `elements` is 0 unless it is an array.
ImageSpec spec_of(Size3 size, std::uint32_t dimensions, std::uint32_t elements, bool cube) {
  ImageSpec spec{
      .shape = {.dimensions = dimensions,
                .layered = elements != 0 && dimensions < 3,
                .kind = cube && dimensions == 2 ? Shape::Kind::cube : Shape::Kind::plain},
      .size = size};
  std::fill(spec.size.begin() + dimensions, spec.size.end(), 1);
  if (spec.shape.has_layers())
    spec.size.at(dimensions) = static_cast<std::uint32_t>(std::min<std::uint64_t>(
        std::uint64_t{std::max(elements, 1U)} * spec.shape.faces(), UINT32_MAX));
  return spec;
}

void put_red_first(Picture& picture) {
  for (std::size_t at = 0; at < picture.bytes.size(); at += picture.spec.format->texel_bytes())
    std::swap(picture.bytes[at], picture.bytes[at + 2]);
}

/// From before Direct3D 10: four letters, a number of Direct3D 9, or masks of bits.
FormatCodes old_dds_format(const Container& dds) {
  constexpr std::uint32_t has_alpha = 1;
  constexpr std::uint32_t has_letters = 4;
  static const std::map<std::string_view, std::uint32_t> by_letters = {
      {"DXT1", 71}, {"DXT3", 74}, {"DXT5", 77}, {"ATI1", 80}, {"BC4U", 80},
      {"BC4S", 81}, {"ATI2", 83}, {"BC5U", 83}, {"BC5S", 84}};
  static const std::map<std::uint32_t, std::uint32_t> by_number = {
      {36, 11}, {110, 13}, {111, 54}, {112, 34}, {113, 10}, {114, 41}, {115, 16}, {116, 2}};
  const std::string_view letters = dds.piece(84, 4);
  if ((dds.word(80) & has_letters) != 0) {
    if (!by_letters.contains(letters) && !by_number.contains(dds.word(84)))
      throw InputError("{}: its format '{}' is none that images can have", *dds.name,
                       printable(letters));
    return dds.format(
        &FormatCodes::dxgi,
        by_letters.contains(letters) ? by_letters.at(letters) : by_number.at(dds.word(84)),
        "format");
  }
  const std::uint32_t bits = dds.word(88);
  const std::uint32_t red = dds.word(92);
  const bool bytes = dds.word(96) == 0xFF00 && (red == 0xFF || red == 0xFF0000);
  if (bits == 8) return {.name = "r8"};
  if (bytes && bits == 24) return {.name = "rgb8", .blue_first = red != 0xFF};
  if (bytes && bits == 32 && (dds.word(80) & has_alpha) != 0)
    return {.name = "rgba8", .blue_first = red != 0xFF};
  throw InputError("{}: its {}-bit texels are in no format that images can have", *dds.name, bits);
}

void inflate_level(const Container& ktx, std::string_view packed, ByteSpan level) {
  constexpr std::uint32_t zstandard = 2;
  const std::uint32_t scheme = ktx.word(44);
  std::size_t size = packed.size();
  if (scheme == 0) {
    std::memcpy(level.data(), packed.data(), std::min(size, level.size()));
  } else if (scheme == zstandard) {
    size = ZSTD_decompress(level.data(), level.size(), packed.data(), packed.size());
  } else {
    size = static_cast<std::size_t>(stbi_zlib_decode_buffer(
        reinterpret_cast<char*>(level.data()), static_cast<int>(level.size()), packed.data(),
        static_cast<int>(packed.size())));
  }
  if (size != level.size())
    throw InputError("{}: it is damaged: a level does not hold the {} bytes that its size needs",
                     *ktx.name, level.size());
}

}  // namespace

Picture parse_dds(std::string_view file, const std::string& name) {
  if (!file.starts_with("DDS ")) throw InputError("{}: this is not a DDS file", name);
  const Container dds{.file = file, .name = &name};
  const Size3 size = {dds.word(16), dds.word(12), dds.word(24)};
  const bool extended = dds.piece(84, 4) == "DX10";
  const FormatCodes codes =
      extended ? dds.format(&FormatCodes::dxgi, dds.word(128), "DXGI format") : old_dds_format(dds);
  constexpr std::uint32_t old_cube = 0x200;
  constexpr std::uint32_t old_volume = 0x200000;
  constexpr std::uint32_t new_cube = 4;
  ImageSpec spec =
      extended ? spec_of(size, std::clamp(dds.word(132), 2U, 4U) - 1,
                         dds.word(140) > 1 ? dds.word(140) : 0, (dds.word(136) & new_cube) != 0)
               : spec_of(size, (dds.word(112) & old_volume) != 0 ? 3 : 2, 0,
                         (dds.word(112) & old_cube) != 0);
  spec.format = find_image_format(codes.name);
  spec.levels = std::max(dds.word(28), 1U);
  require_plausible(spec, file.size(), 1, name);
  std::string_view rest = dds.piece(extended ? 148 : 128, spec.size_bytes());
  Picture picture{.spec = spec, .bytes = Bytes(spec.size_bytes())};
  // Each layer has its own chain of levels.
  for (std::size_t layer = 0; layer < spec.layers(); ++layer) {
    for (std::size_t level = 0; level < spec.levels; ++level) {
      const std::size_t bytes = spec.layer_bytes(level);
      std::memcpy(&picture.bytes[spec.level_offset(level) + (layer * bytes)], rest.data(), bytes);
      rest.remove_prefix(bytes);
    }
  }
  if (codes.blue_first) put_red_first(picture);
  return picture;
}

Picture parse_ktx2(std::string_view file, const std::string& name) {
  if (!file.starts_with("\xABKTX 20\xBB\r\n\x1A\n"))
    throw InputError("{}: this is not a KTX 2 file", name);
  const Container ktx{.file = file, .name = &name};
  const std::uint32_t scheme = ktx.word(44);
  if (ktx.word(12) == 0 || scheme == 1 || scheme > 3)
    throw InputError("{}: it is not in a GPU's own format; convert it with `ktx transcode`", name);
  const FormatCodes codes = ktx.format(&FormatCodes::vulkan, ktx.word(12), "VkFormat");
  const Size3 size = {ktx.word(20), ktx.word(24), ktx.word(28)};
  ImageSpec spec =
      spec_of(size, 3 - static_cast<int>(size[2] == 0) - static_cast<int>(size[1] == 0),
              ktx.word(32), ktx.word(36) == 6);
  spec.format = find_image_format(codes.name);
  spec.levels = std::max(ktx.word(40), 1U);
  require_plausible(spec, file.size(), scheme == 0 ? 1 : 32'768, name);
  Picture picture{.spec = spec};
  for (std::size_t level = 0; level < spec.levels; ++level) {
    const std::size_t entry = 80 + (24 * level);
    const std::string_view packed =
        ktx.piece(ktx.word<std::uint64_t>(entry), ktx.word<std::uint64_t>(entry + 8));
    if (scheme != 0 && ktx.word<std::uint64_t>(entry + 16) != spec.level_bytes(level))
      throw InputError(
          "{}: it is damaged: its index and its header disagree on the size of level {}", name,
          level);
    picture.bytes.resize(spec.level_offset(level + 1));
    inflate_level(ktx, packed, ByteSpan(picture.bytes).subspan(spec.level_offset(level)));
  }
  if (codes.blue_first) put_red_first(picture);
  return picture;
}

}  // namespace cc
