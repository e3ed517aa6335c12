// Builds one layout for a buffer whose ranges are bound to different blocks, so that each range is
// generated and compared in its own types.
#pragma once

#include <optional>

#include "harness/data/resource.hpp"

namespace cc {

/// One way in which a range of a buffer is used.
struct TypedRange {
  Layout layout;
  std::size_t offset = 0;
  std::optional<std::size_t> size;  ///< Else it goes on to the end.
  bool writes = false;
  // Places in an iteration:
  std::size_t first_use = 0;
  std::size_t last_use = 0;
};

enum class Moment : std::uint8_t { start, end };

/// Each range's block at its place. Where they overlap, the first to be used counts at the start of
/// an iteration, and the last to be written at its end; but a range with no size gives way to those
/// that begin inside it. What none covers is words.
Layout layout_of_ranges(std::vector<TypedRange> ranges, std::size_t size_bytes, Moment moment);

/// The type of all the scalars in a range of a block; nothing if they have several.
std::optional<Scalar> type_in(const Layout& layout, std::size_t size_bytes, const Range& range);

}  // namespace cc
