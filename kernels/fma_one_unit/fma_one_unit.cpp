#include "kernels/chains.hpp"

namespace cc::fma_one_unit {

void check(Audit& audit) { check_fma_chains(audit, 32); }

}  // namespace cc::fma_one_unit
