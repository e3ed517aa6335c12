#include "compiler/interpreter/observers/transactions.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <span>

#include "support/bytes.hpp"

namespace cc::interpreter {
namespace {

constexpr std::size_t cache_line_bytes = 128;
constexpr std::size_t bank_bytes = 4;
constexpr std::size_t most_banks = 64;
constexpr std::size_t largest_subgroup = 128;

/// How many blocks of that size the sorted addresses touch.
std::size_t blocks_touched(const std::vector<LaneAddress>& sorted, std::size_t width,
                           std::size_t block_bytes) {
  const int shift = std::countr_zero(block_bytes);
  std::size_t count = 0;
  std::uint64_t next = 0;
  for (const LaneAddress& each : sorted) {
    const std::uint64_t end = ((each.address + width - 1) >> shift) + 1;
    count += end - std::max(each.address >> shift, next);
    next = end;
  }
  return count;
}

/// Whether each invocation has the address of the one whose lane differs from its own in `bit`.
bool pairs_agree(const std::vector<LaneAddress>& request, std::uint32_t bit) {
  for (std::size_t i = 0; i < request.size(); ++i) {
    for (std::size_t j = i + 1; j < std::min(i + 1 + bit, request.size()); ++j) {
      if ((request[i].lane ^ bit) == request[j].lane && request[i].address != request[j].address)
        return false;
    }
  }
  return true;
}

/// The most distinct words that any one bank must give.
std::size_t deepest_bank(std::span<const LaneAddress> phase, std::size_t words, bool is_atomic,
                         std::size_t banks) {
  std::array<std::uint64_t, largest_subgroup> starts{};
  std::ranges::transform(phase, starts.begin(),
                         [](const LaneAddress& each) { return each.address / bank_bytes; });
  std::span distinct(starts.data(), phase.size());
  std::ranges::sort(distinct);
  if (!is_atomic) distinct = distinct.first(distinct.size() - std::ranges::unique(distinct).size());
  std::array<std::uint16_t, most_banks> depths{};
  for (const std::uint64_t start : distinct) {
    for (std::size_t word = 0; word < words; ++word) ++depths[(start + word) % banks];
  }
  return std::ranges::max(depths);
}

}  // namespace

Transactions buffer_transactions(std::vector<LaneAddress>& request, std::size_t width,
                                 const MemoryGeometry& geometry) {
  std::ranges::sort(request, {}, &LaneAddress::address);
  return {.taken = blocks_touched(request, width, geometry.sector_bytes),
          .least = divide_up(blocks_touched(request, width, 1), geometry.sector_bytes),
          .cache_lines = blocks_touched(request, width, cache_line_bytes)};
}

Transactions shared_transactions(const std::vector<LaneAddress>& request, std::size_t width,
                                 bool is_atomic, const MemoryGeometry& geometry) {
  // A wide access is served in phases, each for as many lanes as can fill the banks once. Where
  // neighbouring lanes ask for the same address, twice as many fit.
  const std::size_t words = divide_up(width, bank_bytes);
  std::size_t phase_lanes = geometry.banks / std::bit_ceil(words);
  if (words > 1 && !is_atomic && (pairs_agree(request, 1) || pairs_agree(request, 2)))
    phase_lanes *= 2;
  Transactions transactions;
  for (auto first = request.begin(); first != request.end();) {
    const auto end = std::ranges::find_if(first, request.end(), [&](const LaneAddress& each) {
      return each.lane / phase_lanes != first->lane / phase_lanes;
    });
    transactions.taken += deepest_bank({first, end}, words, is_atomic, geometry.banks);
    ++transactions.least;
    first = end;
  }
  return transactions;
}

}  // namespace cc::interpreter
