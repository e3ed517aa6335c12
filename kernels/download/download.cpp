#include "kernels/copy.hpp"

namespace cc {
namespace {

const Registration registration("download", check_copy);

}  // namespace
}  // namespace cc
