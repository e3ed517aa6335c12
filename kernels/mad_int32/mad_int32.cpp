#include "kernels/chains.hpp"

namespace cc::mad_int32 {

void check(Audit& audit) {
  const auto model = [rounds = audit.count("rounds"),
                      z = static_cast<std::uint32_t>(audit.count("z"))](std::uint32_t a,
                                                                        std::uint32_t b) {
    a = (a * 0x9E3779BA) + 1;
    b = (b * 0x9E3779BA) + 1;
    for (std::size_t i = 0; i < rounds; ++i) {
      a = (a * b) + z;
      b = (b * a) + z;
    }
    return a + b;
  };
  check_chains(audit, {model});
}

}  // namespace cc::mad_int32
