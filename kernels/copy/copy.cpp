#include "kernels/copy.hpp"

namespace cc {
namespace {

const Registration registration("copy", check_copy);

}  // namespace
}  // namespace cc
