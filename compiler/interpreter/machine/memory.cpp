#include "compiler/interpreter/machine/memory.hpp"

namespace cc::interpreter {

bool Memory::is_any_unknown(const Range& range) const {
  if (!has_unknown()) return false;
  const auto end = unknown_.begin() + static_cast<std::ptrdiff_t>(divide_up(range.end(), 4));
  return std::find(unknown_.begin() + static_cast<std::ptrdiff_t>(range.first / 4), end, true) !=
         end;
}

void Memory::set_unknown(const Range& range, bool unknown) {
  if (!unknown && range.count == bytes_.size()) unknown_.clear();
  if (!unknown && !has_unknown()) return;
  unknown_.resize(divide_up(bytes_.size(), 4));
  // A word is known only if all of it is.
  const std::size_t first = unknown ? range.first / 4 : divide_up(range.first, 4);
  const std::size_t end = unknown ? divide_up(range.end(), 4) : range.end() / 4;
  if (first < end)
    std::fill_n(unknown_.begin() + static_cast<std::ptrdiff_t>(first), end - first, unknown);
}

bool Memory::is_any_unwritten(const Range& range) const {
  if (!has_unwritten()) return false;
  const auto end = unwritten_.begin() + static_cast<std::ptrdiff_t>(range.end());
  return std::find(unwritten_.begin() + static_cast<std::ptrdiff_t>(range.first), end, true) != end;
}

void Memory::set_unwritten(const Range& range, bool unwritten) {
  if (!unwritten && range.count == bytes_.size()) unwritten_.clear();
  if (!unwritten && !has_unwritten()) return;
  unwritten_.resize(bytes_.size());
  std::fill_n(unwritten_.begin() + static_cast<std::ptrdiff_t>(range.first), range.count,
              unwritten);
}

void Memory::log_store(const Range& range, bool is_known) {
  if (stored_.empty()) return;
  for (std::size_t byte = range.first; byte < range.end(); ++byte) {
    const std::uint64_t bit = std::uint64_t{1} << (byte % 64);
    stored_[byte / 64] = is_known ? stored_[byte / 64] | bit : stored_[byte / 64] & ~bit;
  }
}

void Memory::end_store_log(bool trust) {
  for (std::size_t i = 0; trust && has_unknown() && i < stored_.size(); ++i) {
    for (std::size_t word = 0; stored_[i] != 0 && word < 16; ++word) {
      if (((stored_[i] >> (4 * word)) & 15U) == 15U) unknown_[(16 * i) + word] = false;
    }
  }
  stored_.clear();
}

Range Bound::reach() const {
  if (!image || part.bytes.count != 0) return part.bytes;
  const std::size_t first = image->level_offset(part.levels.first);
  return {.first = first, .count = image->level_offset(part.levels.end()) - first};
}

}  // namespace cc::interpreter
