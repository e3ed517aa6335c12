#include "harness/commands/capture/recorded_data.hpp"

#include <fmt/format.h>

#include <cmath>

#include "harness/commands/capture/recorded_values.hpp"
#include "harness/data/data_file.hpp"
#include "harness/data/image_files.hpp"

namespace cc {

Declaration DataWriter::declare(const RecordedResource& recorded, const Resource* resolved) {
  Declaration declared = recorded.declared;
  const auto data = [&](const std::string& stem, const Bytes& bytes, Layout Resource::* layout) {
    return recorded.image
               ? image_data(stem, bytes, *recorded.image)
               : buffer_data(stem, bytes, resolved == nullptr ? nullptr : &(resolved->*layout));
  };
  const bool is_compressed = recorded.image && recorded.image->format->is_compressed();
  if (is_compressed ||
      std::ranges::any_of(recorded.initial, [](std::byte byte) { return byte != std::byte{}; }))
    declared.init = data(declared.name, recorded.initial, &Resource::layout);
  if (recorded.is_written)
    declared.expect = data(declared.name + ".expect", recorded.latest, &Resource::final_layout);
  // A count reads better, where it says the same.
  if (resolved != nullptr && recorded.is_whole_block && !recorded.has_ranges) {
    const Layout& layout = resolved->layout;
    if (!layout.is_unsized()) {
      declared.bytes.reset();
    } else if (const std::size_t count =
                   (resolved->size_bytes - layout.head_bytes) / layout.tail.stride) {
      declared.count = whole_literal(count);
      declared.bytes.reset();
    }
  }
  return declared;
}

Data DataWriter::earlier_result(const RecordedResource& recorded, const Resource* resolved,
                                const EarlierResult& result) {
  const std::string stem = fmt::format("{}.after{}", recorded.declared.name, result.pass + 1);
  return recorded.image ? image_data(stem, result.contents, *recorded.image)
                        : buffer_data(stem, result.contents,
                                      resolved == nullptr ? nullptr : &resolved->final_layout);
}

Data DataWriter::buffer_data(const std::string& stem, const Bytes& bytes, const Layout* layout) {
  constexpr std::size_t most_literals = 8;
  const std::optional<Scalar> type = layout == nullptr ? std::nullopt : sole_type(*layout);
  if (!type || bytes.size() % type->size_bytes() != 0)
    return {.files = {file_for(stem, "u1", {bytes.size()}, bytes)}};
  const std::size_t count = bytes.size() / type->size_bytes();
  Data data;
  for (std::size_t i = 0; i < count && count <= most_literals && type->bits == 32; ++i) {
    if (const double value = load_value(&bytes[4 * i], *type); std::isfinite(value))
      data.values.push_back(exact_literal(value, *type));
  }
  if (data.values.size() == count) return data;
  return {.files = {file_for(stem, type_code(*type), {count}, bytes)}};
}

Data DataWriter::image_data(const std::string& stem, const Bytes& bytes, const ImageSpec& image) {
  Data data;
  for (std::size_t level = 0; level < image.levels; ++level)
    data.files.push_back(
        file_for(level == 0 ? stem : fmt::format("{}.{}", stem, level), array_type(*image.format),
                 array_shape(image, level),
                 ByteView(bytes).subspan(image.level_offset(level), image.level_bytes(level))));
  return data;
}

Path DataWriter::file_for(const std::string& stem, const std::string& type,
                          const std::vector<std::size_t>& shape, ByteView bytes) {
  const auto [entry, is_new] = files_.try_emplace(
      {type, shape, {reinterpret_cast<const char*>(bytes.data()), bytes.size()}});
  if (is_new) {
    entry->second = folder_ / names_.take(stem + ".npy");
    write_npy(entry->second, type, shape, bytes);
  }
  return entry->second;
}

}  // namespace cc
