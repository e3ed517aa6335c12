// DDS and KTX 2: a header, and then a GPU's own texels.

#include <stb_image.h>
#include <zstd.h>

#include <algorithm>
#include <cstring>
#include <map>

#include "harness/pictures/picture.hpp"
#include "harness/pictures/stored_format.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace cc {
namespace {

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

  /// `number` is what the file calls it, in the numbering that `kind` names.
  StoredFormat required(const std::optional<StoredFormat>& format, const char* kind,
                        std::uint32_t number) const {
    if (format) return *format;
    throw InputError("{}: its {} is {}, which is not a supported image format", *name, kind,
                     number);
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

// The flags of a DDS pixel format.
constexpr std::uint32_t has_alpha_mask = 0x1;
constexpr std::uint32_t is_only_alpha = 0x2;
constexpr std::uint32_t has_letters = 0x4;
constexpr std::uint32_t is_colour = 0x40;
constexpr std::uint32_t is_luminance = 0x20000;
constexpr std::uint32_t is_signed = 0x80000;

/// Whether the four letters give the format. Some writers forget their flag, and others leave old
/// letters beside masks that are flagged.
bool goes_by_letters(const Container& dds) {
  const bool flags_masks =
      (dds.word(80) & (is_only_alpha | is_colour | is_luminance | is_signed)) != 0;
  return (dds.word(80) & has_letters) != 0 ||
         (dds.word(84) != 0 && (!flags_masks || dds.word(88) == 0));
}

StoredFormat format_by_letters(const Container& dds) {
  static const std::map<std::string_view, std::uint32_t> by_letters = {
      {"DXT1", 71}, {"DXT2", 74}, {"DXT3", 74}, {"DXT4", 77}, {"DXT5", 77}, {"ATI1", 80},
      {"BC4U", 80}, {"BC4S", 81}, {"ATI2", 83}, {"BC5U", 83}, {"BC5S", 84}};
  // Direct3D 9's numbers.
  static const std::map<std::uint32_t, std::uint32_t> by_number = {
      {36, 11}, {110, 13}, {111, 54}, {112, 34}, {113, 10}, {114, 41}, {115, 16}, {116, 2}};
  const std::string_view letters = dds.piece(84, 4);
  if (!by_letters.contains(letters) && !by_number.contains(dds.word(84)))
    throw InputError("{}: its format '{}' is not a supported image format", *dds.name,
                     printable(letters));
  const std::uint32_t dxgi =
      by_letters.contains(letters) ? by_letters.at(letters) : by_number.at(dds.word(84));
  return dds.required(format_in_dxgi(dxgi), "DXGI format", dxgi);
}

/// Luminance is read as red, and its alpha as green, as Direct3D 10 and later hold them.
StoredFormat format_by_masks(const Container& dds) {
  const std::uint32_t flags = dds.word(80);
  const std::uint32_t bits = dds.word(88);
  ChannelMasks masks = {dds.word(92), dds.word(96), dds.word(100), dds.word(104)};
  if ((flags & (has_alpha_mask | is_only_alpha | is_signed)) == 0) masks[3] = 0;
  if ((flags & is_only_alpha) != 0 && (flags & (is_colour | is_luminance)) == 0) {
    masks = {0, 0, 0, masks[3] != 0 ? masks[3] : 0xFF};
  } else if ((flags & is_luminance) != 0 || (masks[1] == 0 && masks[2] == 0)) {
    // Some writers give luminance the masks of 32-bit colour.
    const bool fits = bits >= 32 || (masks[0] != 0 && (masks[0] | masks[3]) >> bits == 0);
    masks = fits ? ChannelMasks{masks[0], masks[3]} : ChannelMasks{0xFF, bits == 16 ? 0xFF00U : 0};
  }
  const auto format = format_with_masks(bits, masks, (flags & is_signed) != 0);
  if (format) return *format;
  throw InputError("{}: its {}-bit texels are not in a supported image format", *dds.name, bits);
}

StoredFormat dds_format(const Container& dds, bool is_extended) {
  if (is_extended) return dds.required(format_in_dxgi(dds.word(128)), "DXGI format", dds.word(128));
  return goes_by_letters(dds) ? format_by_letters(dds) : format_by_masks(dds);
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
  const bool extended = dds.piece(84, 4) == "DX10" && goes_by_letters(dds);
  const StoredFormat format = dds_format(dds, extended);
  constexpr std::uint32_t old_cube = 0x200;
  constexpr std::uint32_t old_volume = 0x200000;
  constexpr std::uint32_t new_cube = 4;
  ImageSpec spec =
      extended ? spec_of(size, std::clamp(dds.word(132), 2U, 4U) - 1,
                         dds.word(140) > 1 ? dds.word(140) : 0, (dds.word(136) & new_cube) != 0)
               : spec_of(size, (dds.word(112) & old_volume) != 0 ? 3 : 2, 0,
                         (dds.word(112) & old_cube) != 0);
  spec.format = format.as_stored();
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
  format.unpack(picture);
  return picture;
}

Picture parse_ktx2(std::string_view file, const std::string& name) {
  if (!file.starts_with("\xABKTX 20\xBB\r\n\x1A\n"))
    throw InputError("{}: this is not a KTX 2 file", name);
  const Container ktx{.file = file, .name = &name};
  const std::uint32_t scheme = ktx.word(44);
  if (ktx.word(12) == 0 || scheme == 1 || scheme > 3)
    throw InputError("{}: it is not in a GPU's own format; convert it with `ktx transcode`", name);
  const StoredFormat format =
      ktx.required(format_in_vulkan(ktx.word(12)), "VkFormat", ktx.word(12));
  const Size3 size = {ktx.word(20), ktx.word(24), ktx.word(28)};
  ImageSpec spec =
      spec_of(size, 3 - static_cast<int>(size[2] == 0) - static_cast<int>(size[1] == 0),
              ktx.word(32), ktx.word(36) == 6);
  spec.format = format.as_stored();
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
  format.unpack(picture);
  return picture;
}

}  // namespace cc
