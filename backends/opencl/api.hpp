// Describes OpenCL to the command line and the reports. It needs no OpenCL header, so it is in
// every build.
#pragma once

#include "backends/api.hpp"

namespace cc {

const Api& opencl_api();

}  // namespace cc
