#include "kernels/copy.hpp"

namespace cc::copy {

void check(Audit& audit) { check_copy(audit); }

}  // namespace cc::copy
