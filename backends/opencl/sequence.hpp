#pragma once

#include "backends/opencl/cl.hpp"

namespace cc::opencl {

std::unique_ptr<Sequence> record(const Queue& queue, const Plan& plan);

}  // namespace cc::opencl
