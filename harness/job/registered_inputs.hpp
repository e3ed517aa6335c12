// Connects a job to the C++ functions that a library user has registered to fill its inputs.
#pragma once

#include "harness/job/job.hpp"

namespace cc {

/// Gives the job's resources the functions that fill them. Throws InputError for one that it lacks.
void add_registered_inputs(const Registration& registered, Job& job);

}  // namespace cc
