#include "kernels/reference.hpp"

namespace cc::dispatch_latency {
namespace {

const Registration registration("dispatch_latency", [](Audit& audit) {
  audit.expect<std::uint32_t>("count", 1, [](std::size_t) { return Expected{.value = 1}; });
});

}  // namespace
}  // namespace cc::dispatch_latency
