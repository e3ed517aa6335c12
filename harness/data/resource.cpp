#include "harness/data/resource.hpp"

#include <algorithm>

namespace cc {

Cells cells_of(const Layout& layout, std::size_t size_bytes) {
  Cells cells{.stride = layout.tail.stride};
  if (cells.stride != 0)
    cells.elements =
        layout.is_unsized() ? (size_bytes - layout.head_bytes) / cells.stride : layout.tail.count;
  for (Field field : layout.fields) {
    const bool in_tail = layout.in_tail(field);
    if (in_tail) field.arrays.front().count = 1;
    const std::size_t components = field.rows.count * field.columns.count;
    for (std::size_t number = 0; const std::size_t offset : scalar_offsets(field))
      (in_tail ? cells.element : cells.head)
          .push_back({.offset = offset,
                      .scalar = field.scalar,
                      .column = cells.columns + (number++ % components)});
    cells.columns += components;
  }
  return cells;
}

Layout array_of(Scalar scalar) {
  const Extent words{.count = 0, .stride = scalar.size_bytes()};
  return {.fields = {{.name = "word[]", .scalar = scalar, .arrays = {words}}}, .tail = words};
}

std::size_t packed_element_bytes(const Layout& layout) {
  std::size_t held = 0;
  for (const Cell& cell : cells_of(layout, layout.head_bytes).element)
    held += cell.scalar.size_bytes();
  return held;
}

std::optional<Scalar> sole_type(const Layout& layout) {
  if (layout.fields.size() != 1) return std::nullopt;
  const Cells cells = cells_of(layout, layout.head_bytes);
  const Scalar scalar = layout.fields.front().scalar;
  const bool packed =
      (cells.head.size() + cells.element.size()) * scalar.size_bytes() == layout.size_bytes(1);
  return packed ? std::optional(scalar) : std::nullopt;
}

}  // namespace cc
