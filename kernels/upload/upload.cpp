#include "kernels/copy.hpp"

namespace cc::upload {

void check(Audit& audit) { check_copy(audit); }

}  // namespace cc::upload
