// The distinct bytes of one memory that a dispatch has read, or has written. It keeps a bit for
// each byte, both for the workgroup that is running and for all workgroups so far.
#pragma once

#include <array>
#include <memory>
#include <vector>

#include "compiler/interface/image.hpp"

namespace cc::interpreter {

/// An amount of memory. Memory moves in whole sectors, so it is measured in both ways.
struct Coverage {
  double bytes = 0;
  double sector_bytes = 0;  ///< The size of all the sectors that those bytes touch.

  Coverage& operator+=(const Coverage& other) {
    bytes += other.bytes;
    sector_bytes += other.sector_bytes;
    return *this;
  }
};

class Footprint {
public:
  /// 64 bytes of the memory, with a bit for each that was touched.
  struct Line {
    std::size_t index = 0;
    std::uint64_t mask = 0;
  };

  /// A sector has at most 64 bytes.
  explicit Footprint(std::size_t sector_bytes) : sector_bytes_(sector_bytes) {}

  void begin_workgroup();
  /// Returns the part of the range that is new to this workgroup.
  Coverage add(const Range& range);
  /// Whether this workgroup has touched the start of the range.
  bool has(const Range& range);

  const Coverage& of_workgroup() const { return of_workgroup_; }
  const Coverage& of_all() const { return of_all_; }
  /// From the first byte that any workgroup has touched to the last.
  std::size_t extent_bytes() const { return end_ - std::min(first_, end_); }

  std::vector<Line> lines_of_workgroup();
  /// The part of those lines that this workgroup has not touched.
  Coverage outside_workgroup(const std::vector<Line>& lines);

private:
  struct Masks {
    std::uint64_t workgroup = 0;
    std::uint64_t all = 0;
  };
  static constexpr std::size_t page_lines = 64;

  Masks& masks(std::size_t line);
  /// Adds what `mask` has and `known` lacks.
  void add_new(Coverage& coverage, std::uint64_t mask, std::uint64_t known) const;

  std::size_t sector_bytes_;
  std::vector<std::unique_ptr<std::array<Masks, page_lines>>> pages_;
  std::vector<std::size_t> touched_;  ///< The lines of this workgroup.
  Coverage of_workgroup_;
  Coverage of_all_;
  std::size_t first_ = SIZE_MAX;
  std::size_t end_ = 0;
};

}  // namespace cc::interpreter
