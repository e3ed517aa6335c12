// A parallel loop over every scalar of a resource, which skips the padding. Outputs may be
// gigabytes, so every check that reads them uses this.
#pragma once

#include <mutex>

#include "harness/data/resource.hpp"
#include "support/parallel.hpp"

namespace cc {

/// Calls `visit(tally, element, cell)` on every core, for the scalars in a resource's first
/// `size_bytes`. Each scalar before the block's last array counts as an element. Returns a tally
/// for each run of elements, in their order; each starts as `empty`.
template <typename Tally, typename Visit>
std::map<std::size_t, Tally> scan_cells(const Resource& resource, std::size_t size_bytes,
                                        const Tally& empty, const Visit& visit) {
  const Cells cells = cells_of(resource.final_layout, resource.size_bytes);
  const std::size_t head = cells.head.size();
  const std::size_t elements =
      cells.elements == 0 ? 0 : std::min(cells.elements, divide_up(size_bytes, cells.stride));
  std::map<std::size_t, Tally> tallies;
  std::mutex mutex;
  parallel_for(head + elements, 1U << 16U, [&](std::size_t begin, std::size_t end) {
    Tally tally = empty;
    for (std::size_t element = begin; element < end; ++element) {
      const bool in_head = element < head;
      for (Cell cell : in_head ? std::span(&cells.head[element], 1) : std::span(cells.element)) {
        if (!in_head) cell.offset += (element - head) * cells.stride;
        if (cell.offset + cell.scalar.size_bytes() <= size_bytes) visit(tally, element, cell);
      }
    }
    const std::scoped_lock lock(mutex);
    tallies[begin] = std::move(tally);
  });
  return tallies;
}

}  // namespace cc
