// Turns a Workload into a Job. It unrolls the passes of one iteration, compiles their shaders,
// sizes the resources, and checks that they all fit together. Every command that reads a workload
// calls it.
#pragma once

#include "harness/job/job.hpp"

namespace cc {

/// It allocates nothing large. Throws InputError with the file, line and cause.
Job resolve(const Workload& workload, const Params& params, ShaderCache& shaders);

}  // namespace cc
