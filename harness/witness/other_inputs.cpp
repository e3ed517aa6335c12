#include "harness/witness/other_inputs.hpp"

#include <algorithm>

#include "compiler/analysis/input_roles.hpp"
#include "harness/verify/scan_cells.hpp"
#include "harness/witness/interpreter_witness.hpp"
#include "harness/witness/order_probe.hpp"
#include "harness/workload/variants.hpp"

namespace cc {
namespace {

/// The resources whose integers index something or end a loop, and so must not be negative.
std::set<std::string> resources_that_steer(const Job& job) {
  std::set<std::string> names;
  for (const Kernel& kernel : job.kernels) {
    const InputRoles roles = find_input_roles(*kernel.main.shader);
    for (const Binding& binding : kernel.main.shader->interface.bindings) {
      const Resource* resource = bound_resource(job.resources, *kernel.pass, binding);
      if (resource != nullptr &&
          (roles.loop_data.contains(binding.slot) || roles.indexed_length.contains(binding.slot) ||
           roles.indexed_resources.contains(binding.slot)))
        names.insert(resource->name);
    }
  }
  return names;
}

/// The job with about half of its random values negated; nothing if none of them has a sign.
std::optional<Job> with_signed_inputs(Job job) {
  const std::set<std::string> steering = resources_that_steer(job);
  bool has_changed = false;
  for (Resource& resource : job.resources) {
    if (resource.declared.fill != Fill::random) continue;
    const bool steers = steering.contains(resource.name);
    const Bytes usual = Contents().initial(resource);
    Bytes negated = usual;
    const std::uint64_t seed = std::hash<std::string>{}(resource.name);
    scan_cells(resource, usual.size(), false, [&](bool&, std::size_t, const Cell& cell) {
      using enum Scalar::Kind;
      const Scalar type = cell.scalar;
      const bool has_sign = (type.kind == real && !type.is_packed()) || type.kind == snorm ||
                            (type.kind == sint && !steers);
      if (has_sign && scramble(seed + cell.offset) % 2 == 0)
        store_bits(&negated[cell.offset], type,
                   encode(-load_value(&usual[cell.offset], type), type));
    });
    has_changed = has_changed || negated != usual;
    resource.make = [negated](ByteSpan into) {
      std::ranges::copy(negated, into.begin());
      return Params{};
    };
  }
  return has_changed ? std::optional(job) : std::nullopt;
}

/// The job with random values in the outputs that start at zero; nothing if it has none.
std::optional<Job> with_dirty_outputs(Job job) {
  bool has_changed = false;
  for (Resource& resource : job.resources) {
    // A counter has to start at zero.
    if (!resource.written || resource.has_atomics || resource.declared.fill != Fill::zero) continue;
    resource.declared.fill = Fill::random;
    has_changed = true;
  }
  return has_changed ? std::optional(job) : std::nullopt;
}

/// `inputs` describes them, to follow "with".
void compare_on(Job first, Job variant, const std::string& inputs, ShaderCache& shaders,
                std::size_t budget, OtherInputsVerdict& verdict) {
  const std::string& first_name = first.workload->variant.name;
  Contents contents;
  share_inputs(first, variant);
  OrderDependences order = probe_order_dependence(first, shaders, contents, budget);
  raise_to(order, probe_order_dependence(variant, shaders, contents, budget));
  for (Job* job : {&first, &variant}) {
    for (Resource& resource : job->resources) resource.order = order[resource.name];
  }
  InterpreterWitness expected(first, shaders, contents, budget);
  InterpreterWitness found(variant, shaders, contents, budget);
  // Inputs on which the first variant is undefined are not ones that it is meant for.
  if (expected.finding()) return;
  if (const auto finding = found.finding()) {
    if (finding->kind == check::Kind::domain)
      verdict.complaint = fmt::format("with {}, it is undefined where {} is not, at {}:{}: {}",
                                      inputs, first_name, finding->place.file, finding->place.line,
                                      finding->account.substr(0, finding->account.size() - 1));
    return;
  }
  for (const Resource& resource : first.resources) {
    if (!resource.written || resource.order >= OrderDependence::possible) continue;
    const Opinion opinion = expected.opinion_on(resource, found);
    if (opinion.kind == Opinion::Kind::cannot_judge)
      verdict.warnings.push_back(
          fmt::format("'{}' was not compared with {}, because the interpreter {}.", resource.name,
                      inputs, opinion.reason));
    if (opinion.kind != Opinion::Kind::differs) continue;
    verdict.complaint = fmt::format("with {}, {}", inputs,
                                    describe_with_values(resource, opinion.difference, first_name));
    return;
  }
}

}  // namespace

OtherInputsVerdict compare_on_other_inputs(const Job& first, const Job& variant,
                                           ShaderCache& shaders, std::size_t budget) {
  OtherInputsVerdict verdict;
  if (const auto job = with_signed_inputs(first))
    compare_on(*job, variant, "inputs of both signs", shaders, budget / 4, verdict);
  if (const auto job = with_dirty_outputs(first); job && verdict.complaint.empty())
    compare_on(*job, variant, "outputs that start non-zero", shaders, budget / 4, verdict);
  return verdict;
}

}  // namespace cc
