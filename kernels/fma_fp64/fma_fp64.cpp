#include "kernels/chains.hpp"

namespace cc::fma_fp64 {
namespace {

const Registration registration("fma_fp64", [](Audit& audit) { check_fma_chains(audit, 64); });

}  // namespace
}  // namespace cc::fma_fp64
