#pragma once

#include "backends/api.hpp"

namespace cc {

const Api& opencl_api();

}  // namespace cc
