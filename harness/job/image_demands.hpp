// Works out what a job asks of each image, such as sampling several levels or comparing depths. A
// back end needs that before it makes the image, because OpenCL's own images cannot do everything.
#pragma once

#include "harness/job/job.hpp"

namespace cc {

/// By resource: what one API's code asks of each image.
std::map<std::string, std::set<ImageDemand>> image_demands(const Job& job, const std::string& api);

/// ProgramSpec::bound, for one of the shaders of the launch's kernel.
BoundTraits bound_traits(const Job& job, const Launch& launch, const Interface& interface);

}  // namespace cc
