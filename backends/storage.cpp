#include "backends/storage.hpp"

#include "support/parallel.hpp"

namespace cc {

// Transfers are timed with the pages that an ordinary allocation gets, and not with huge ones.
PageableMemory::PageableMemory(std::size_t size_bytes) : bytes_(size_bytes) {}

void PageableMemory::write(ByteView contents) { parallel_copy(contents, bytes_.data()); }

void PageableMemory::read(ByteSpan contents) {
  parallel_copy(bytes().first(contents.size()), contents.data());
}

}  // namespace cc
