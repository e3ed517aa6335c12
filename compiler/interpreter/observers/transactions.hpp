// How a GPU serves one subgroup's request to memory. A buffer is moved in whole sectors, so
// scattered addresses take more of them. Shared memory is spread over banks that each give one word
// at a time, so addresses in one bank are serialised. benchmarks/counters.py compares these rules
// with NVIDIA's hardware counters.
#pragma once

#include <cstdint>
#include <vector>

namespace cc::interpreter {

struct MemoryGeometry {
  std::uint32_t subgroup_size = 32;
  std::uint32_t sector_bytes = 32;
  std::uint32_t banks = 32;  ///< Each is four bytes wide.
};

/// One active invocation's part in a request.
struct LaneAddress {
  std::uint32_t lane = 0;  ///< Within the subgroup.
  std::uint64_t address = 0;
};

struct Transactions {
  std::size_t taken = 0;        ///< Sectors, or passes through the banks.
  std::size_t least = 0;        ///< How many the same bytes would take if they were laid out well.
  std::size_t cache_lines = 0;  ///< Of 128 bytes. A cache looks up one at a time.
};

/// Each invocation moves `width` bytes. The addresses are left in another order.
Transactions buffer_transactions(std::vector<LaneAddress>& request, std::size_t width,
                                 const MemoryGeometry& geometry);

/// The lanes must be in rising order. Loads and stores of one word share a pass, but atomics do
/// not.
Transactions shared_transactions(const std::vector<LaneAddress>& request, std::size_t width,
                                 bool is_atomic, const MemoryGeometry& geometry);

}  // namespace cc::interpreter
