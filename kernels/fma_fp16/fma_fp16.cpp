#include "kernels/chains.hpp"

namespace cc::fma_fp16 {

void check(Audit& audit) { check_fma_chains(audit, 16); }

}  // namespace cc::fma_fp16
