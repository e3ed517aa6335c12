#include "kernels/chains.hpp"

namespace cc::dot_int8 {
namespace {

std::uint32_t packed_dot(std::uint32_t a, std::uint32_t b) {
  int sum = 0;
  for (const unsigned shift : {0U, 8U, 16U, 24U})
    sum += static_cast<std::int8_t>(a >> shift) * static_cast<std::int8_t>(b >> shift);
  return static_cast<std::uint32_t>(sum);
}

}  // namespace

void check(Audit& audit) {
  const auto model = [rounds = audit.count("rounds"),
                      weights = static_cast<std::uint32_t>(static_cast<std::int32_t>(
                          audit.param("weights")))](std::uint32_t a, std::uint32_t b) {
    a = (a * 0x9E3779BA) + 1;
    b = (b * 0x9E3779BA) + 1;
    for (std::size_t i = 0; i < rounds; ++i) {
      a += packed_dot(b, weights);
      b += packed_dot(a, weights);
    }
    return a + b;
  };
  check_chains(audit, {model});
}

}  // namespace cc::dot_int8
