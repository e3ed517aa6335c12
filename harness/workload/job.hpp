#pragma once

// A workload with every number worked out and every shader compiled, for no API in particular.

#include <memory>

#include "backends/device.hpp"
#include "compiler/shader_cache.hpp"
#include "harness/workload/resource.hpp"
#include "harness/workload/uniforms.hpp"

namespace cc {

/// What one API runs for a pass.
struct Code {
  ShaderRequest request;
  std::shared_ptr<const Shader> shader;
  std::optional<NativeKernel> native;
};

/// A pass at one setting of its defines and specialization constants.
struct Kernel {
  const Pass* pass = nullptr;
  Code main;
  std::map<std::string, Code> ports;  ///< By API.

  const Code& code_for(const std::string& api) const {
    return ports.contains(api) ? ports.at(api) : main;
  }
};

/// For each name that swaps have moved, the resource whose storage it now has.
using Renaming = std::map<std::string, std::string>;

inline const std::string& storage_name(const Renaming& renaming, const std::string& name) {
  const auto found = renaming.find(name);
  return found == renaming.end() ? name : found->second;
}

struct Launch {
  std::size_t kernel = 0;
  Size3 extent = {1, 1, 1};  ///< In threads or groups, as the pass has it.
  Uniforms uniforms;
  Renaming renaming;
  auto operator<=>(const Launch&) const = default;
};

/// A copy of one resource into another.
struct Transfer {
  const Pass* pass = nullptr;
  std::string from;
  std::string to;
  auto operator<=>(const Transfer&) const = default;
};

/// What becomes one command of a plan.
using Step = std::variant<Launch, Transfer>;

/// The work of one iteration.
struct Work {
  std::optional<double> flops;
  std::optional<double> bytes;
  std::optional<double> units;
  std::optional<double> steps;
  double working_set = 0;
};

struct Job {
  const Workload* workload = nullptr;
  Params params;
  std::vector<Kernel> kernels;
  std::vector<Step> steps;         ///< Distinct.
  std::vector<std::size_t> order;  ///< One iteration, as indices of steps.
  std::vector<Resource> resources;
  Renaming final_names;
  Work work;
  bool wait_each = false;
  std::vector<std::string> warnings;

  const Resource& resource(const std::string& name) const;

  /// The steps of one kind.
  template <typename Kind>
  std::vector<std::reference_wrapper<const Kind>> all() const {
    std::vector<std::reference_wrapper<const Kind>> found;
    for (const Step& step : steps) {
      if (const auto* one = std::get_if<Kind>(&step)) found.emplace_back(*one);
    }
    return found;
  }

  /// The pass that the command at that place in an iteration comes from.
  const Pass& pass_at(std::size_t position) const;

  /// Whether it runs no shader, and so measures its transfers.
  bool only_transfers() const { return kernels.empty(); }

  /// Whether it has anything that such an axis bears on.
  bool has(Axis::Scope scope) const;
};

/// Allocates nothing large. Throws InputError with the file, line and cause.
Job resolve(const Workload& workload, const Params& params, ShaderCache& shaders);

Size3 groups_of(const Launch& launch, const Pass& pass, const Size3& local_size);

/// ProgramSpec::images, for one of the kernel's shaders.
std::map<std::size_t, ImageSpec> bound_images(const Job& job, const Kernel& kernel,
                                              const Interface& interface);

/// The job's resources, from its kernels and transfers.
std::vector<Resource> find_resources(const Job& job);

/// The resource that a pass gives to a binding; null if there is none.
const Resource* bound_resource(const std::vector<Resource>& resources, const Pass& pass,
                               const Binding& binding);

}  // namespace cc
