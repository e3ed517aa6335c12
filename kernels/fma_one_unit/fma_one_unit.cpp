#include "kernels/chains.hpp"

namespace cc::fma_one_unit {
namespace {

const Registration registration("fma_one_unit", [](Audit& audit) { check_fma_chains(audit, 32); });

}  // namespace
}  // namespace cc::fma_one_unit
