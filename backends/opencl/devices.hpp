// Lists the devices of every OpenCL platform, and queries what each supports.
#pragma once

#include <set>

#include "backends/opencl/cl.hpp"

namespace cc::opencl {

/// The devices of every platform. Throws Unsupported with the reason and the fix.
std::vector<cl_device_id> list_devices();

std::set<std::string> extensions_of(cl_device_id device);

/// Its extensions, and its optional features of OpenCL C.
std::set<std::string> capabilities_of(cl_device_id device);

/// In invocations.
std::size_t largest_group(cl_device_id device);

std::vector<DeviceInfo> enumerate(const DeviceOptions& options);

}  // namespace cc::opencl
