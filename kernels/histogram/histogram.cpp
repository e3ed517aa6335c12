#include <array>
#include <atomic>
#include <compute_compare/reference.hpp>

#include "support/parallel.hpp"

namespace cc::histogram {

void check(Audit& audit) {
  const auto keys = audit.initial<std::uint32_t>("x");
  std::array<std::atomic<std::uint32_t>, 256> bins{};
  parallel_for(keys.size(), 1U << 16U, [&](std::size_t begin, std::size_t end) {
    std::array<std::uint32_t, 256> part{};
    for (const std::uint32_t key : keys.subspan(begin, end - begin)) ++part.at(key % part.size());
    for (std::size_t i = 0; i < part.size(); ++i) bins.at(i) += part.at(i);
  });
  audit.expect<std::uint32_t>("bins", bins.size(),
                              [&](std::size_t i) { return Expected{.value = 1.0 * bins.at(i)}; });
}

}  // namespace cc::histogram
