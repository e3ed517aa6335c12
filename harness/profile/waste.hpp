// Finds the lines of a dispatch that ask more of the GPU than their work needs, such as stores that
// are not coalesced. Each comes with the demand that fixing it would save, from which
// pass_profile.cpp works out its share of the time.
#pragma once

#include "harness/profile/dispatch_demand.hpp"
#include "support/diagnostic.hpp"

namespace cc {

struct Waste {
  Diagnostic diagnostic;
  double factor = 1;  ///< The cost over the least possible cost.
  Demand saving;
};

/// One for each kind and line. With `wants_fp64`, the workload says that it is meant to use
/// doubles.
std::vector<Waste> find_waste(const DispatchDemand& dispatch, const GpuModel& gpu, bool wants_fp64);

/// Where the shader gives its workgroup size.
SourceLocation workgroup_size_location(const Shader& shader);

}  // namespace cc
