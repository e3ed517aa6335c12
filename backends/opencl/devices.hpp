#pragma once

#include <set>

#include "backends/opencl/cl.hpp"

namespace cc::opencl {

/// The devices of every platform. Throws Unsupported with the reason and the fix.
std::vector<cl_device_id> list_devices();

std::set<std::string> extensions_of(cl_device_id device);

std::vector<DeviceInfo> enumerate(const DeviceOptions& options);

}  // namespace cc::opencl
