#include "compiler/interpreter/observers/footprint.hpp"

#include <bit>

namespace cc::interpreter {
namespace {

std::uint64_t bits_from(std::size_t first, std::size_t count) {
  return (count >= 64 ? ~std::uint64_t{0} : (std::uint64_t{1} << count) - 1) << first;
}

}  // namespace

Footprint::Masks& Footprint::masks(std::size_t line) {
  const std::size_t page = line / page_lines;
  if (page >= pages_.size()) pages_.resize(page + 1);
  if (!pages_[page]) pages_[page] = std::make_unique<std::array<Masks, page_lines>>();
  return (*pages_[page])[line % page_lines];
}

void Footprint::add_new(Coverage& coverage, std::uint64_t mask, std::uint64_t known) const {
  if ((mask & ~known) == 0) return;
  coverage.bytes += std::popcount(mask & ~known);
  for (std::size_t first = 0; first < 64; first += sector_bytes_) {
    const std::uint64_t sector = bits_from(first, sector_bytes_);
    if ((mask & sector) != 0 && (known & sector) == 0)
      coverage.sector_bytes += static_cast<double>(sector_bytes_);
  }
}

void Footprint::begin_workgroup() {
  for (const std::size_t line : touched_) masks(line).workgroup = 0;
  touched_.clear();
  of_workgroup_ = {};
}

Coverage Footprint::add(const Range& range) {
  Coverage added;
  for (std::size_t at = range.first; at < range.end(); at = (at | 63U) + 1) {
    const std::uint64_t mask = bits_from(at % 64, range.end() - at);
    Masks& known = masks(at / 64);
    if (known.workgroup == 0) touched_.push_back(at / 64);
    add_new(added, mask, known.workgroup);
    add_new(of_all_, mask, known.all);
    known.workgroup |= mask;
    known.all |= mask;
  }
  first_ = std::min(first_, range.first);
  end_ = std::max(end_, range.end());
  of_workgroup_ += added;
  return added;
}

bool Footprint::has(const Range& range) {
  return (masks(range.first / 64).workgroup & bits_from(range.first % 64, range.count)) != 0;
}

std::vector<Footprint::Line> Footprint::lines_of_workgroup() {
  std::vector<Line> lines;
  lines.reserve(touched_.size());
  for (const std::size_t line : touched_)
    lines.push_back({.index = line, .mask = masks(line).workgroup});
  return lines;
}

Coverage Footprint::outside_workgroup(const std::vector<Line>& lines) {
  Coverage outside;
  for (const Line& line : lines) add_new(outside, line.mask, masks(line.index).workgroup);
  return outside;
}

}  // namespace cc::interpreter
