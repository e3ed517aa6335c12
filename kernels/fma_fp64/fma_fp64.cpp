#include "kernels/chains.hpp"

namespace cc::fma_fp64 {

void check(Audit& audit) { check_fma_chains(audit, 64); }

}  // namespace cc::fma_fp64
