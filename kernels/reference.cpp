#include "kernels/reference.hpp"

namespace cc {

void Tally::merge(const Tally& other) {
  checked += other.checked;
  wrong += other.wrong;
  largest_error = std::max(largest_error, other.largest_error);
  if (other.first_offset >= first_offset) return;
  first_offset = other.first_offset;
  first_found = other.first_found;
  first_expected = other.first_expected;
}

}  // namespace cc
