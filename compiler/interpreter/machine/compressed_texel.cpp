// The translator's decoders are in the part of OpenCL C that is also C++, given these few names.

#include "compiler/interpreter/machine/compressed_texel.hpp"

#include <bit>
#include <cmath>
#include <cstring>

namespace cc::interpreter {
namespace opencl_c {
namespace {

using uchar = std::uint8_t;
using ushort = std::uint16_t;
using uint = std::uint32_t;
using ulong = std::uint64_t;
using std::abs;
using std::fmax;
using std::popcount;

struct ulong2 {
  ulong x;
  ulong y;
};

float half_value(ushort bits) { return static_cast<float>(decode(bits, float16)); }

#define TABLE constexpr
#include "compiler/translate/runtime/image_blocks.cl"
#include "compiler/translate/runtime/image_bptc.cl"
#undef TABLE

}  // namespace
}  // namespace opencl_c

Texel compressed_texel(const ImageFormat& format, const std::byte* block, std::size_t index) {
  using Coding = ImageFormat::Coding;
  opencl_c::ulong2 bits = {};
  std::memcpy(&bits, block, format.texel_bytes());
  const auto place = static_cast<std::uint32_t>(index);
  std::array<float, 4> parts = {0, 0, 0, 1};
  if (format.coding == Coding::bc7) {
    opencl_c::bc7_texel(bits, place, parts.data());
  } else if (format.coding == Coding::bc6h) {
    opencl_c::bc6_texel(bits, place, format.has_signed_blocks(), parts.data());
  } else {
    opencl_c::block_texel(bits, place,
                          static_cast<int>(format.coding) - static_cast<int>(Coding::depth),
                          format.has_signed_blocks(), parts.data());
  }
  return {parts[0], parts[1], parts[2], format.channels == 4 ? parts[3] : 1};
}

}  // namespace cc::interpreter
