// Runs a Plan as OpenGL calls, with glMemoryBarrier for its barriers, and times it with timestamp
// queries.
#pragma once

#include "backends/opengl/gl.hpp"

namespace cc::opengl {

std::unique_ptr<Sequence> record(const Plan& plan);

std::string describe(const Barrier& barrier);

}  // namespace cc::opengl
