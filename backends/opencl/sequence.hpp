// Runs a Plan on an in-order OpenCL queue, and times it with profiling events. The queue orders
// every command, so the plan's barriers need no calls.
#pragma once

#include "backends/opencl/cl.hpp"

namespace cc::opencl {

std::unique_ptr<Sequence> record(const Queue& queue, const Plan& plan);

}  // namespace cc::opencl
