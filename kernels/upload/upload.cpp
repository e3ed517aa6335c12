#include "kernels/copy.hpp"

namespace cc::upload {
namespace {

const Registration registration("upload", check_copy);

}  // namespace
}  // namespace cc::upload
