#include "harness/pictures/texels.hpp"

#include <algorithm>

#include "support/parallel.hpp"

namespace cc {
namespace {

constexpr std::size_t texels_a_thread = 1U << 14U;

/// The texels along one axis that a texel of the next level covers, with their weights.
using Taps = std::vector<std::pair<std::size_t, double>>;

std::vector<Taps> taps_between(std::size_t from, std::size_t to) {
  std::vector<Taps> all(to);
  // In steps of 1 / to of a source texel, every bound is whole.
  for (std::size_t i = 0; i < to; ++i) {
    for (std::size_t at = i * from / to; at * to < (i + 1) * from; ++at) {
      const std::size_t covered =
          std::min((at + 1) * to, (i + 1) * from) - std::max(at * to, i * from);
      all[i].emplace_back(at, static_cast<double>(covered) / static_cast<double>(from));
    }
  }
  return all;
}

void box_filter(const ImageSpec& spec, std::size_t level, ByteSpan contents) {
  const TexelCodec codec(*spec.format);
  const std::size_t bytes = spec.format->texel_bytes();
  const Size3 from = spec.level_size(level - 1);
  const Size3 to = spec.level_size(level);
  const std::array taps = {taps_between(from[0], to[0]), taps_between(from[1], to[1]),
                           taps_between(from[2], to[2])};
  const ByteView source = contents.subspan(spec.level_offset(level - 1));
  const ByteSpan target = contents.subspan(spec.level_offset(level));
  const auto mean_at = [&](std::size_t index) {
    Texel sum{};
    for (const auto& [z, deep] : taps[2][index / to[0] / to[1]]) {
      for (const auto& [y, high] : taps[1][index / to[0] % to[1]]) {
        for (const auto& [x, wide] : taps[0][index % to[0]]) {
          Texel texel = codec.load(&source[bytes * (x + (from[0] * (y + (from[1] * z))))]);
          if (spec.format->srgb) texel = srgb_to_linear(texel);
          for (std::size_t i = 0; i < sum.size(); ++i)
            sum.at(i) += deep * high * wide * texel.at(i);
        }
      }
    }
    return spec.format->srgb ? linear_to_srgb(sum) : sum;
  };
  parallel_for(spec.level_bytes(level) / bytes, texels_a_thread,
               [&](std::size_t begin, std::size_t end) {
                 for (std::size_t i = begin; i < end; ++i)
                   codec.store(&target[i * bytes], mean_at(i));
               });
}

}  // namespace

Bytes convert_texels(ByteView texels, const ImageFormat& from, const ImageFormat& to) {
  if (&from == &to) return {texels.begin(), texels.end()};
  const TexelCodec reader(from);
  const TexelCodec writer(to);
  const std::size_t count = texels.size() / from.texel_bytes();
  const double scale =
      from.scalar.is_normalised() && to.scalar.is_integer() ? highest_code(from.scalar) : 1;
  Bytes converted(count * to.texel_bytes());
  parallel_for(count, texels_a_thread, [&](std::size_t begin, std::size_t end) {
    for (std::size_t i = begin; i < end; ++i) {
      Texel texel = reader.load(&texels[i * from.texel_bytes()]);
      for (double& part : texel) part *= scale;
      if (to.srgb && from.scalar.kind == Scalar::Kind::floating) texel = linear_to_srgb(texel);
      writer.store(&converted[i * to.texel_bytes()], texel);
    }
  });
  return converted;
}

void box_filter_levels(const ImageSpec& spec, std::size_t first, ByteSpan contents) {
  for (std::size_t level = first; level < spec.levels; ++level) box_filter(spec, level, contents);
}

}  // namespace cc
