#include "harness/data/range_layout.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace cc {
namespace {

/// Gives each byte to the first field that asks for it.
class LayoutBuilder {
public:
  explicit LayoutBuilder(std::size_t size_bytes)
      : layout_{.head_bytes = size_bytes}, taken_(size_bytes), covered_(size_bytes) {}

  void add(const TypedRange& range, std::size_t end) {
    const Layout& block = range.layout;
    if (end > taken_.size() || range.offset + block.fixed_bytes() > end) return;
    const std::size_t elements = block.is_unsized()
                                     ? (end - range.offset - block.head_bytes) / block.tail.stride
                                     : block.tail.count;
    std::fill_n(covered_.begin() + static_cast<std::ptrdiff_t>(range.offset),
                block.size_bytes(elements), true);
    for (const Field& field : block.fields) {
      const bool in_tail = block.in_tail(field);
      add_field(field, range.offset, in_tail ? elements : 1, in_tail ? block.tail.stride : 0);
    }
  }

  Layout finish() {
    const Field word = array_of(uint32).fields.front();
    for (std::size_t i = 0; i < taken_.size(); ++i) taken_[i] = taken_[i] || covered_[i];
    add_field(word, 0, taken_.size() / 4, 4);
    std::ranges::stable_sort(layout_.fields, {}, &Field::offset);
    return layout_;
  }

private:
  /// Each run of elements that are still free becomes a field. A stride of 0 is no array.
  void add_field(Field field, std::size_t base, std::size_t elements, std::size_t stride) {
    if (stride != 0) field.arrays.front().count = 1;
    const std::vector<std::size_t> offsets = scalar_offsets(field);
    bool in_run = false;
    for (std::size_t element = 0; element < elements; ++element) {
      const std::size_t start = base + (element * stride);
      const auto bytes_at = [&](std::size_t offset) {
        return std::span(taken_).subspan(start + offset, field.scalar.size_bytes());
      };
      const bool was_in_run =
          std::exchange(in_run, std::ranges::all_of(offsets, [&](std::size_t at) {
                          return std::ranges::count(bytes_at(at), 1) == 0;
                        }));
      if (!in_run) continue;
      for (const std::size_t offset : offsets) std::ranges::fill(bytes_at(offset), 1);
      if (was_in_run) {
        ++layout_.fields.back().arrays.front().count;
        continue;
      }
      Field& placed = layout_.fields.emplace_back(field);
      placed.name = fmt::format("(from byte {}) {}", start, field.name);
      placed.offset += start;
    }
  }

  Layout layout_;
  std::vector<std::uint8_t> taken_;
  std::vector<bool> covered_;  ///< Padding too.
};

}  // namespace

Layout layout_of_ranges(std::vector<TypedRange> ranges, std::size_t size_bytes, Moment moment) {
  std::ranges::stable_sort(ranges, [&](const TypedRange& a, const TypedRange& b) {
    if (moment == Moment::start) return a.first_use < b.first_use;
    return std::pair(a.writes, a.last_use) > std::pair(b.writes, b.last_use);
  });
  LayoutBuilder builder(size_bytes);
  for (const TypedRange& range : ranges) {
    std::size_t end = range.size ? range.offset + *range.size : size_bytes;
    for (const TypedRange& other : ranges) {
      if (!range.size && other.offset >= range.offset + range.layout.fixed_bytes() &&
          other.offset > range.offset)
        end = std::min(end, other.offset);
    }
    builder.add(range, end);
  }
  for (const TypedRange& range : ranges) {
    if (!range.size) builder.add(range, size_bytes);
  }
  return builder.finish();
}

std::optional<Scalar> type_in(const Layout& layout, std::size_t size_bytes, const Range& range) {
  const Cells cells = cells_of(layout, size_bytes);
  std::vector<Scalar> types;
  for (const Cell& cell : cells.head) {
    if (range.overlaps({.first = cell.offset, .count = 1})) types.push_back(cell.scalar);
  }
  if (range.end() > layout.head_bytes)
    std::ranges::transform(cells.element, std::back_inserter(types), &Cell::scalar);
  if (types.empty() || std::ranges::count(types, types.front()) != std::ssize(types))
    return std::nullopt;
  return types.front();
}

}  // namespace cc
