#include "kernels/chains.hpp"

namespace cc::fma_fp16 {
namespace {

const Registration registration("fma_fp16", [](Audit& audit) { check_fma_chains(audit, 16); });

}  // namespace
}  // namespace cc::fma_fp16
