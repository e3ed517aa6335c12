#include "harness/pictures/picture.hpp"

#include <fmt/ranges.h>
#include <stb_image.h>
#include <tinyexr.h>

#include <algorithm>
#include <memory>

#include "support/error.hpp"
#include "support/os/platform.hpp"
#include "support/text.hpp"

namespace cc {
namespace {

Picture picture_from(const ImageSpec& spec, const void* texels) {
  const auto* start = static_cast<const std::byte*>(texels);
  return {.spec = spec, .bytes = {start, start + spec.size_bytes()}};
}

/// stb_image takes what is missing of a file for zeros, so this notes when it asks for more.
struct StbInput {
  std::string_view rest;
  bool overran = false;

  static StbInput& of(void* user) { return *static_cast<StbInput*>(user); }
};

constexpr stbi_io_callbacks stb_callbacks = {
    .read =
        [](void* user, char* data, int size) {
          StbInput& input = StbInput::of(user);
          const std::size_t count = input.rest.copy(data, static_cast<std::size_t>(size));
          input.rest.remove_prefix(count);
          input.overran = input.overran || count == 0;
          return static_cast<int>(count);
        },
    .skip =
        [](void* user, int count) {
          std::string_view& rest = StbInput::of(user).rest;
          rest.remove_prefix(std::min(rest.size(), static_cast<std::size_t>(std::max(count, 0))));
        },
    .eof = [](void* user) { return static_cast<int>(StbInput::of(user).rest.empty()); }};

Picture decode_with_stb(std::string_view file, const std::string& name) {
  const auto* start = reinterpret_cast<const stbi_uc*>(file.data());
  const auto size = static_cast<int>(std::min<std::size_t>(file.size(), INT32_MAX));
  const auto unreadable = [&] {
    return InputError("{}: this is not a readable picture ({})", name, stbi_failure_reason());
  };
  int width = 0;
  int height = 0;
  if (stbi_info_from_memory(start, size, &width, &height, nullptr) == 0) throw unreadable();
  if (stbi_is_16_bit_from_memory(start, size) != 0)
    throw InputError("{}: it has 16 bits a channel; save it as .npy", name);
  const bool hdr = stbi_is_hdr_from_memory(start, size) != 0;
  const ImageSpec spec{
      .size = {static_cast<std::uint32_t>(width), static_cast<std::uint32_t>(height), 1},
      .format = find_image_format(hdr ? "rgba32f" : "rgba8")};
  require_plausible(spec, file.size(), hdr ? 256 : 33'000, name);
  StbInput input{.rest = file};
  const std::unique_ptr<void, void (*)(void*)> texels(
      hdr ? static_cast<void*>(
                stbi_loadf_from_callbacks(&stb_callbacks, &input, &width, &height, nullptr, 4))
          : stbi_load_from_callbacks(&stb_callbacks, &input, &width, &height, nullptr, 4),
      stbi_image_free);
  if (!texels) throw unreadable();
  if (input.overran) throw InputError("{}: this is not a readable picture (it is cut short)", name);
  return picture_from(spec, texels.get());
}

Picture decode_exr(std::string_view file, const std::string& name) {
  const auto* start = reinterpret_cast<const unsigned char*>(file.data());
  const char* reason = nullptr;
  const auto require = [&](int status) {
    const std::unique_ptr<const char, void (*)(const char*)> owned(reason, FreeEXRErrorMessage);
    if (status != TINYEXR_SUCCESS)
      throw InputError("{}: this is not a readable EXR picture ({})", name,
                       reason == nullptr ? "its header is damaged" : split(reason, '\n').front());
  };
  EXRVersion version{};
  require(ParseEXRVersionFromMemory(&version, start, file.size()));
  EXRHeader header{};
  const std::unique_ptr<EXRHeader, int (*)(EXRHeader*)> owned_header(&header, FreeEXRHeader);
  require(ParseEXRHeaderFromMemory(&header, &version, start, file.size(), &reason));
  const auto side = [](std::int64_t first, std::int64_t last) {
    return static_cast<std::uint32_t>(std::clamp<std::int64_t>(last - first + 1, 0, UINT32_MAX));
  };
  const auto& window = header.data_window;
  const ImageSpec spec{
      .size = {side(window.min_x, window.max_x), side(window.min_y, window.max_y), 1},
      .format = find_image_format("rgba32f")};
  require_plausible(spec, file.size(), 8300, name);
  float* texels = nullptr;
  int width = 0;
  int height = 0;
  require(LoadEXRFromMemory(&texels, &width, &height, start, file.size(), &reason));
  const std::unique_ptr<void, void (*)(void*)> owned_texels(texels, std::free);
  // tinyexr gives a lone channel as alpha too.
  for (std::size_t at = 3; header.num_channels == 1 && at < spec.size_bytes() / 4; at += 4)
    texels[at] = 1;
  return picture_from(spec, texels);
}

}  // namespace

bool is_picture(const Path& file) {
  constexpr std::array extensions = {".png", ".jpg", ".jpeg", ".hdr", ".exr", ".dds", ".ktx2"};
  return std::ranges::count(extensions, lower_case(file.extension().string())) != 0;
}

Picture read_picture(const Path& file) {
  const std::string extension = lower_case(file.extension().string());
  const std::string bytes = read_file(file);
  if (extension == ".dds") return parse_dds(bytes, file.generic_string());
  if (extension == ".ktx2") return parse_ktx2(bytes, file.generic_string());
  return (extension == ".exr" ? decode_exr : decode_with_stb)(bytes, file.generic_string());
}

void require_plausible(const ImageSpec& spec, std::size_t file_bytes, double best_ratio,
                       const std::string& name) {
  const std::string claim =
      fmt::format("{}: its header claims {} texels", name,
                  fmt::join(std::span(spec.size).first(spec.shape.coordinates()), " x "));
  if (std::ranges::min(spec.size) == 0) throw InputError("{}, which is none", claim);
  const auto block = static_cast<double>(spec.format->block_side());
  const double bytes = 1.0 * spec.size[0] * spec.size[1] * spec.size[2] *
                       static_cast<double>(spec.format->texel_bytes()) / block / block;
  if (const double limit = static_cast<double>(host_memory_bytes()) / 4; bytes > limit)
    throw InputError("{}, or {}, and the limit is {}, a quarter of this host's memory", claim,
                     format_bytes(bytes), format_bytes(limit));
  if (bytes > best_ratio * static_cast<double>(file_bytes))
    throw InputError("{}, which its {} bytes cannot hold; it is cut short or damaged", claim,
                     file_bytes);
  if (spec.levels > spec.most_levels())
    throw InputError("{} in {} levels, and such a picture has at most {}", claim, spec.levels,
                     spec.most_levels());
}

}  // namespace cc
