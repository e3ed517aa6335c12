#include "kernels/copy.hpp"

namespace cc::download {

void check(Audit& audit) { check_copy(audit); }

}  // namespace cc::download
