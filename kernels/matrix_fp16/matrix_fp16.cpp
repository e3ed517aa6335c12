#include "kernels/reference.hpp"

namespace cc::matrix_fp16 {

void check(Audit& audit) {
  const auto seeds = audit.initial<std::uint32_t>("seeds");
  const auto entry = [&](std::size_t i) { return static_cast<double>(seeds[i] % 4) - 1; };
  const double chains = audit.param("CHAINS");
  const double products = 8 * audit.param("turns") * chains;
  audit.expect<float>("sums", 1024 * audit.count("groups"), [&](std::size_t i) {
    double dot = 0;
    for (std::size_t k = 0; k < 16; ++k)
      dot += entry((i % 256 / 16 * 16) + k) * entry(256 + (k * 16) + (i % 16));
    return Expected{.value = (products * dot) + (chains * (chains - 1) / 2)};
  });
}

}  // namespace cc::matrix_fp16
