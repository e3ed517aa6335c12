#include "kernels/copy.hpp"

namespace cc {
namespace {

const Registration registration("upload", check_copy);

}  // namespace
}  // namespace cc
