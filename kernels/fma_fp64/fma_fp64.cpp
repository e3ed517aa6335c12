#include "kernels/chains.hpp"

namespace cc {
namespace {

const Registration registration("fma_fp64", [](Audit& audit) { check_fma_chains(audit, 64); });

}  // namespace
}  // namespace cc
