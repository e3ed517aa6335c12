#include "backends/storage.hpp"

#include "support/parallel.hpp"

namespace cc {

PageableMemory::PageableMemory(std::size_t size_bytes) : bytes_(zeroed_bytes(size_bytes)) {}

void PageableMemory::write(ByteView contents) { parallel_copy(contents, bytes_.data()); }

void PageableMemory::read(ByteSpan contents) {
  parallel_copy(bytes().first(contents.size()), contents.data());
}

}  // namespace cc
