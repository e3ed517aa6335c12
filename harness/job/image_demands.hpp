#pragma once

// What a back end must know of a job's images before it makes them, or the code that takes them.

#include "harness/job/job.hpp"

namespace cc {

/// By resource: what one API's code asks of each image.
std::map<std::string, std::set<ImageDemand>> image_demands(const Job& job, const std::string& api);

/// ProgramSpec::bound, for one of the shaders of the launch's kernel.
BoundTraits bound_traits(const Job& job, const Launch& launch, const Interface& interface);

}  // namespace cc
