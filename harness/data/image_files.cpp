#include "harness/data/image_files.hpp"

#include <fmt/ranges.h>
#include <stb_image_write.h>

#include <algorithm>

#include "harness/data/data_file.hpp"
#include "harness/pictures/picture.hpp"
#include "harness/pictures/texels.hpp"
#include "support/error.hpp"

namespace cc {
namespace {

/// An array of cubes may keep its cubes and their faces apart.
void join_faces(std::vector<std::size_t>& shape, const ImageSpec& spec) {
  if (spec.shape.kind != Shape::Kind::cube || shape.size() != 5 || shape[1] != 6) return;
  shape[1] *= shape[0];
  shape.erase(shape.begin());
}

[[noreturn]] void refuse_level(const Path& file, const ImageSpec& spec, std::size_t level,
                               const std::string& has, const std::string& needs) {
  throw InputError("{} holds {}, but {} needs {}", file.generic_string(), has,
                   spec.levels == 1 ? "it" : fmt::format("level {}", level), needs);
}

Bytes level_from_array(const Path& file, const ImageSpec& spec, std::size_t level) {
  Array array = read_array(file);
  if (!array.type.empty()) {
    if (array.type != array_type(*spec.format))
      refuse_level(file, spec, level, type_words(array.type), type_words(array_type(*spec.format)));
    const auto shape = array_shape(spec, level);
    if (array.shape.size() + 1 == shape.size() && shape.back() == 1) array.shape.push_back(1);
    join_faces(array.shape, spec);
    if (array.shape != shape && !spec.format->is_compressed())
      refuse_level(file, spec, level, fmt::format("the shape ({})", fmt::join(array.shape, ", ")),
                   fmt::format("({})", fmt::join(shape, ", ")));
  }
  if (array.bytes.size() != spec.level_bytes(level))
    refuse_level(file, spec, level, fmt::format("{} bytes", array.bytes.size()),
                 std::to_string(spec.level_bytes(level)));
  return array.copy();
}

/// The picture's levels, from `level` of the image on.
Bytes levels_from_picture(const Path& file, const ImageSpec& spec, std::size_t level,
                          std::size_t most_levels) {
  Picture picture = read_picture(file);
  const Size3 wanted = spec.level_size(level);
  const Size3& size = picture.spec.size;
  // A flat picture may hold layers one below the other.
  const bool stacked = size == Size3{wanted[0], wanted[1] * wanted[2] * spec.samples, 1} &&
                       picture.spec.levels == 1 && !spec.format->is_compressed();
  if (!stacked && (size != wanted || spec.samples != 1)) {
    const auto sides = [](const Size3& all, Shape shape) {
      return fmt::format("{}", fmt::join(std::span(all).first(shape.coordinates()), " x "));
    };
    refuse_level(file, spec, level, sides(size, picture.spec.shape) + " texels",
                 sides(wanted, spec.shape));
  }
  picture.spec.levels = static_cast<std::uint32_t>(std::min<std::size_t>(
      picture.spec.shape.dimensions == spec.shape.dimensions ? picture.spec.levels : 1,
      most_levels));
  picture.bytes.resize(picture.spec.size_bytes());
  // An image with no alpha channel can only be meant to take those values in its first.
  if (picture.is_alpha_only && spec.format->channels < 4) {
    for (std::size_t at = 0; at < picture.bytes.size(); at += 4)
      picture.bytes[at] = picture.bytes[at + 3];
  }
  const ImageFormat& stored = *picture.spec.format;
  if (!stored.is_compressed() && !spec.format->is_compressed())
    return convert_texels(picture.bytes, stored, *spec.format);
  if (stored.coding != spec.format->coding ||
      stored.has_signed_blocks() != spec.format->has_signed_blocks())
    refuse_level(file, spec, level, std::string(stored.name),
                 fmt::format("{}, and blocks are not converted", spec.format->name));
  return std::move(picture.bytes);
}

}  // namespace

std::string encode_png(const Size3& size, std::size_t channels, ByteView contents) {
  // PNG would show two channels as grey and alpha.
  Bytes widened;
  for (std::size_t i = 0; channels == 2 && i < contents.size(); i += 2)
    widened.insert(widened.end(), {contents[i], contents[i + 1], std::byte{0}});
  std::string png;
  const auto append = [](void* text, void* data, int count) {
    static_cast<std::string*>(text)->append(static_cast<const char*>(data),
                                            static_cast<std::size_t>(count));
  };
  stbi_write_png_to_func(append, &png, static_cast<int>(size[0]), static_cast<int>(size[1]),
                         channels == 2 ? 3 : static_cast<int>(channels),
                         channels == 2 ? widened.data() : contents.data(), 0);
  return png;
}

std::string array_type(const ImageFormat& format) {
  return format.is_compressed() ? "u1" : type_code(format.scalar);
}

std::vector<std::size_t> array_shape(const ImageSpec& spec, std::size_t level) {
  const ImageFormat& format = *spec.format;
  const Size3 size = spec.level_size(level);
  std::vector<std::size_t> shape;
  for (std::size_t axis = spec.shape.coordinates(); axis-- > 0;) {
    if (axis == 1 && spec.shape.kind == Shape::Kind::multisample) shape.push_back(spec.samples);
    shape.push_back(divide_up(size.at(axis), axis < 2 ? format.block_side() : 1));
  }
  shape.push_back(format.texel_bytes() / (format.is_compressed() ? 1 : format.scalar.size_bytes()));
  return shape;
}

std::optional<Size3> size_of_array(std::vector<std::size_t> shape, const ImageSpec& spec) {
  const std::size_t count = spec.shape.coordinates();
  join_faces(shape, spec);
  if (spec.shape.kind == Shape::Kind::multisample && shape.size() > count)
    shape.erase(shape.begin() + (spec.shape.layered ? 1 : 0));
  if (shape.size() < count || std::ranges::count(shape, 0) != 0 || spec.format->is_compressed())
    return std::nullopt;
  Size3 size = {1, 1, 1};
  for (std::size_t axis = 0; axis < count; ++axis)
    size.at(axis) = static_cast<std::uint32_t>(shape[count - 1 - axis]);
  return size;
}

Bytes read_levels(const std::vector<Path>& files, const ImageSpec& spec) {
  if (files.size() > spec.levels)
    throw InputError("{} would be level {}, but it has only {}; see `levels`",
                     files[spec.levels].generic_string(), spec.levels,
                     spec.levels == 1 ? "level 0" : fmt::format("levels 0 to {}", spec.levels - 1));
  Bytes contents;
  for (std::size_t level = 0; level < files.size(); ++level) {
    const Path& file = files[level];
    Bytes part = is_picture(file)
                     ? levels_from_picture(file, spec, level, files.size() == 1 ? spec.levels : 1)
                     : level_from_array(file, spec, level);
    // OpenGL would clamp these, and Vulkan forbids them.
    for (std::size_t at = 0; spec.format->is_depth() && at < part.size();
         at += spec.format->texel_bytes()) {
      const double depth = load_value(&part[at], spec.format->scalar);
      if (std::isnan(depth) || depth < 0 || depth > 1)
        refuse_level(file, spec, level, fmt::format("the value {:.6g}", depth),
                     "depths from 0 to 1");
    }
    if (level == 0) {
      contents = std::move(part);
    } else {
      contents.insert(contents.end(), part.begin(), part.end());
    }
  }
  return contents;
}

void write_levels(const Path& folder, const std::string& name, const ImageSpec& spec,
                  ByteView contents) {
  const ImageFormat& format = *spec.format;
  for (std::size_t level = 0; level < spec.levels; ++level) {
    const std::string stem = level == 0 ? name : fmt::format("{}.{}", name, level);
    const ByteView texels = contents.subspan(spec.level_offset(level), spec.level_bytes(level));
    write_npy(folder / (stem + ".npy"), array_type(format), array_shape(spec, level), texels);
    if (format.scalar.bits == 8 && !format.is_compressed() && spec.shape.coordinates() < 3 &&
        spec.samples == 1)
      write_file(folder / (stem + ".png"),
                 encode_png(spec.level_size(level), format.channels, texels));
  }
}

}  // namespace cc
