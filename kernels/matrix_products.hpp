// The CPU reference that the peak kernels for the matrix units share.
#pragma once

#include <compute_compare/reference.hpp>
#include <vector>

namespace cc {

/// The reference of matrix_products.glsl and matrix_products.cl.
template <typename Total>
void check_matrix_products(Audit& audit) {
  const auto seeds = audit.initial<std::uint32_t>("seeds");
  const auto entry = [&](std::size_t i) {
    return static_cast<double>(seeds[i % seeds.size()] % 4) - 1;
  };
  const std::size_t rows = audit.count("rows");
  const std::size_t columns = audit.count("columns");
  const std::size_t depth = audit.count("depth");
  const double chains = audit.param("CHAINS");
  const double products = 8 * audit.param("turns") * chains;
  // Every subgroup multiplies the same two matrices.
  std::vector<double> product(rows * columns);
  for (std::size_t i = 0; i < product.size(); ++i) {
    for (std::size_t k = 0; k < depth; ++k)
      product[i] += entry((i / columns * 32) + k) * entry(512 + (i % columns * 32) + k);
  }
  audit.expect<Total>("sums", 4 * product.size() * audit.count("groups"), [&](std::size_t i) {
    return Expected{.value =
                        (products * product[i % product.size()]) + (chains * (chains - 1) / 2)};
  });
}

}  // namespace cc
