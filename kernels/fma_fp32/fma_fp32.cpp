#include "kernels/chains.hpp"

namespace cc::fma_fp32 {
namespace {

const Registration registration("fma_fp32", [](Audit& audit) { check_fma_chains(audit, 32); });

}  // namespace
}  // namespace cc::fma_fp32
