#include "kernels/copy.hpp"

namespace cc::download {
namespace {

const Registration registration("download", check_copy);

}  // namespace
}  // namespace cc::download
