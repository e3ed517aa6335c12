#include "harness/difference/image_difference.hpp"

#include <fmt/format.h>

#include <cmath>

#include "harness/data/image_files.hpp"
#include "harness/pictures/texels.hpp"
#include "support/text.hpp"

namespace cc {
namespace {

using Rgba = std::array<double, 4>;
using Colour = std::array<double, 3>;

constexpr std::size_t longest_side = 384;

/// One layer of one level, on both sides.
struct SlicePair {
  std::size_t level = 0;
  std::size_t layer = 0;
  std::size_t width = 0;
  std::size_t height = 0;
  std::array<std::vector<Rgba>, 2> texels;
  std::vector<double> errors;  ///< Of each texel's worst channel. A NaN on one side is infinite.
};

std::vector<Rgba> texel_values(ByteView bytes, const ImageFormat& format) {
  std::vector<Rgba> texels(bytes.size() / format.texel_bytes());
  // A float cannot hold every 32-bit integer, so those are not converted.
  const bool is_wide = format.scalar.bits == 32 && !format.scalar.is_packed();
  const ImageFormat& held = is_wide ? format : *find_image_format("rgba32f");
  const Bytes values =
      is_wide ? Bytes(bytes.begin(), bytes.end()) : convert_texels(bytes, format, held);
  for (std::size_t i = 0; i < texels.size() * held.channels; ++i)
    texels[i / held.channels].at(i % held.channels) = load_value(&values[4 * i], held.scalar);
  return texels;
}

SlicePair slice_pair(const std::array<const BoundValues*, 2>& sides, const ImageSpec& spec,
                     std::size_t level, std::size_t layer) {
  const Size3 size = spec.level_size(level);
  SlicePair pair{.level = level, .layer = layer, .width = size[0], .height = size[1]};
  const std::size_t count = pair.width * pair.height;
  const std::size_t bytes = count * spec.format->texel_bytes();
  for (std::size_t side = 0; side < 2; ++side)
    pair.texels.at(side) = texel_values(
        ByteView(sides.at(side)->bytes).subspan(spec.level_offset(level) + (layer * bytes), bytes),
        *spec.format);
  pair.errors.resize(count);
  for (std::size_t i = 0; i < 4 * count; ++i) {
    const double a = pair.texels[0][i / 4].at(i % 4);
    const double b = pair.texels[1][i / 4].at(i % 4);
    if (a == b || (std::isnan(a) && std::isnan(b))) continue;
    pair.errors[i / 4] =
        std::max(pair.errors[i / 4], std::isnan(a - b) ? HUGE_VAL : std::abs(a - b));
  }
  return pair;
}

/// A large slice is shrunk. Each pixel then shows the worst texel of its block, so that no
/// difference is lost.
std::string picture_of(const SlicePair& pair,
                       const std::function<Colour(std::size_t texel)>& colour_of) {
  const std::size_t step = divide_up(std::max(pair.width, pair.height), longest_side);
  const std::size_t width = divide_up(pair.width, step);
  const std::size_t height = divide_up(pair.height, step);
  std::vector<std::optional<std::size_t>> shown(width * height);
  for (std::size_t texel = 0; texel < pair.errors.size(); ++texel) {
    auto& worst = shown[(texel / pair.width / step * width) + (texel % pair.width / step)];
    if (!worst || pair.errors[texel] > pair.errors[*worst]) worst = texel;
  }
  Bytes pixels;
  for (const auto& texel : shown) {
    for (const double value : colour_of(texel.value_or(0)))
      pixels.push_back(static_cast<std::byte>(
          std::lround(255 * std::clamp(std::isnan(value) ? 0 : value, 0.0, 1.0))));
  }
  // A single row would be too thin to see.
  const std::size_t rows = height == 1 ? divide_up(width, 12) : height;
  for (const Bytes row = pixels; pixels.size() < 3 * width * rows;)
    pixels.insert(pixels.end(), row.begin(), row.end());
  const std::string png = encode_png(
      {static_cast<std::uint32_t>(width), static_cast<std::uint32_t>(rows), 1}, 3, pixels);
  return fmt::format("data:image/png,%{:02x}", fmt::join(std::as_bytes(std::span(png)), "%"));
}

}  // namespace

std::optional<ImageDifference> draw_difference(const std::string& title, const BoundValues& first,
                                               const BoundValues& second) {
  if (!first.shape.image || first.bytes == second.bytes) return std::nullopt;
  const ImageSpec& spec = *first.shape.image;
  if (spec.format->is_compressed() || spec.samples != 1) return std::nullopt;
  SlicePair worst;
  double largest = 0;
  for (std::size_t level = 0; level < spec.levels; ++level) {
    for (std::size_t layer = 0; layer < spec.level_size(level)[2]; ++layer) {
      SlicePair pair = slice_pair({&first, &second}, spec, level, layer);
      if (const double error = std::ranges::max(pair.errors); error > largest) {
        largest = error;
        worst = std::move(pair);
      }
    }
  }
  if (largest == 0) return std::nullopt;

  double black = 0;
  double white = 1;
  for (const std::vector<Rgba>& texels : worst.texels) {
    for (std::size_t i = 0; i < 3 * texels.size(); ++i) {
      const double value = texels[i / 3].at(i % 3);
      if (!std::isfinite(value)) continue;
      black = std::min(black, value);
      white = std::max(white, value);
    }
  }
  ImageDifference drawn{.title = title};
  for (std::size_t side = 0; side < 2; ++side)
    drawn.pictures.at(side) = picture_of(worst, [&](std::size_t texel) {
      const auto shade = [&](std::size_t channel) {
        return (worst.texels.at(side)[texel].at(spec.format->channels == 1 ? 0 : channel) - black) /
               (white - black);
      };
      return Colour{shade(0), shade(1), shade(2)};
    });
  drawn.pictures[2] = picture_of(worst, [&](std::size_t texel) {
    const double error = worst.errors[texel];
    const double heat = error == largest ? 1 : error / largest;
    return error == 0 ? Colour{} : Colour{0.5 + heat, heat, 0};
  });
  drawn.caption = fmt::format(
      "Counting even those within the tolerance, {} of {} x {} texels differ{}{}, by up to {:.3g}. "
      "The first two pictures run from {:.3g} (black) to {:.3g} (white), without alpha, and have "
      "row 0 at the top. In the third, equal texels are black, and differences run from red to "
      "yellow.",
      with_commas(static_cast<double>(
          std::ranges::count_if(worst.errors, [](double error) { return error != 0; }))),
      worst.width, worst.height, spec.size[2] > 1 ? fmt::format(" in layer {}", worst.layer) : "",
      spec.levels > 1 ? fmt::format(" at level {}", worst.level) : "", largest, black, white);
  return drawn;
}

}  // namespace cc
