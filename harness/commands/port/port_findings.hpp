// The conclusions of a porting study, as data. Every output format is made from these, so that all
// formats agree.
#pragma once

#include "compiler/spirv/rewrite.hpp"
#include "harness/commands/port/host_needs.hpp"
#include "harness/commands/port/port.hpp"
#include "harness/results/comparison.hpp"

namespace cc {

/// A choice on the slower API that closes most of the gap.
struct Remedy {
  const Axis* axis = nullptr;
  const Row* row = nullptr;
  const Row* rival = nullptr;  ///< The faster API's.
};

/// From this size on, the two APIs compare like this.
struct Lead {
  double size = 0;
  Change::Kind kind = Change::Kind::too_noisy;
};

struct PassTimes {
  const Pass* pass = nullptr;
  std::map<std::string, double> by_api;
  std::optional<Change> change;
};

/// What barriers add to one API's iteration.
struct BarrierCost {
  double without = 0;
  std::optional<double> added;  ///< Absent where it is in the noise.
};

/// Where one binding of a shader goes on Vulkan.
struct BindingMove {
  std::string shader;
  std::string name;  ///< Empty for the loose uniforms.
  Binding::Kind kind = Binding::Kind::storage_buffer;
  std::optional<std::uint32_t> declared;
  std::optional<Descriptor> vulkan;  ///< Absent for push constants.
  bool operator==(const BindingMove&) const = default;
};

/// It points into the study. Each change is from OpenGL to Vulkan unless it says otherwise.
struct PortFindings {
  const Row* from = nullptr;  ///< Null unless it was timed, as `to` is.
  const Row* to = nullptr;
  std::vector<std::string> agreeing;  ///< APIs.
  std::vector<std::string> wrong;
  bool disputed = false;               ///< Outputs differ, and nothing says which are right.
  std::string capture_fault;           ///< Why the capture is to blame, if it is.
  std::string first_difference;        ///< As a row has it.
  std::string shader_fault;            ///< The checker's finding, if that explains a row.
  std::vector<std::string> unchecked;  ///< Resources.
  std::optional<Change> overall;
  std::optional<Remedy> remedy;
  std::vector<PassTimes> passes;
  std::map<std::string, BarrierCost> barrier_costs;  ///< By API.
  std::vector<std::optional<Change>> over_sizes;     ///< Parallel to the sweep.
  std::vector<Lead> leads;
  std::map<const Row*, Change> choices;  ///< From the first row of the same choice.
  std::vector<BindingMove> bindings;
  PortedShaders shaders;
  HostNeeds host;
};

PortFindings port_findings(const PortStudy& study);

}  // namespace cc
