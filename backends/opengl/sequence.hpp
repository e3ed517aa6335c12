#pragma once

#include "backends/opengl/gl.hpp"

namespace cc::opengl {

std::unique_ptr<Sequence> record(const Plan& plan);

std::string describe(const Barrier& barrier);

}  // namespace cc::opengl
