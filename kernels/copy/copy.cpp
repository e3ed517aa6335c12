#include "kernels/copy.hpp"

namespace cc::copy {
namespace {

const Registration registration("copy", check_copy);

}  // namespace
}  // namespace cc::copy
