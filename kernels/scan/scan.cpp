#include <compute_compare/reference.hpp>

namespace cc::scan {

// Each output is compared with the one before it, which by induction checks them all, on every
// core.
void check(Audit& audit) {
  const auto x = audit.initial<std::uint32_t>("x");
  const auto y = audit.result<std::uint32_t>("y");
  audit.expect<std::uint32_t>("y", x.size(), [&](std::size_t i) {
    return Expected{.value = 1.0 * ((i == 0 ? 0U : y[i - 1]) + x[i])};
  });
}

}  // namespace cc::scan
