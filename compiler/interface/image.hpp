#pragma once

#include <array>

#include "compiler/interface/image_format.hpp"
#include "support/spelling.hpp"

namespace cc {

struct Shape {
  std::uint32_t dimensions = 2;
  bool layered = false;

  /// How many numbers address a texel, the layer included.
  std::size_t coordinates() const { return dimensions + (layered ? 1 : 0); }
  bool operator==(const Shape&) const = default;
};

enum class Filter : std::uint8_t { nearest, linear };
constexpr auto spellings(Filter) { return std::array{"nearest", "linear"}; }

enum class Wrap : std::uint8_t { clamp, repeat, mirror, border };
constexpr auto spellings(Wrap) { return std::array{"clamp", "repeat", "mirror", "border"}; }

struct SamplerSpec {
  Filter filter = Filter::nearest;
  Wrap wrap = Wrap::clamp;
  std::array<float, 4> border = {};

  /// The border of an integer image.
  std::array<std::int32_t, 4> whole_border() const {
    const auto part = [&](std::size_t i) { return static_cast<std::int32_t>(border.at(i)); };
    return {part(0), part(1), part(2), part(3)};
  }
  bool operator==(const SamplerSpec&) const = default;
};

struct ImageSpec {
  Shape shape;
  std::array<std::uint32_t, 3> size = {1, 1, 1};  ///< An array's layers are its last coordinate.
  const ImageFormat* format = nullptr;
  SamplerSpec sampler;
  bool stored = false;   ///< Some pass binds it as an image.
  bool sampled = false;  ///< Some pass binds it as a sampler.

  std::size_t texel_count() const { return std::size_t{size[0]} * size[1] * size[2]; }
  std::size_t size_bytes() const { return texel_count() * format->texel_bytes(); }
  bool operator==(const ImageSpec&) const = default;
};

}  // namespace cc
