#include "harness/witness/other_inputs.hpp"

#include <algorithm>

#include "compiler/analysis/input_roles.hpp"
#include "harness/job/variants.hpp"
#include "harness/verify/scan_cells.hpp"
#include "harness/witness/interpreter_witness.hpp"
#include "harness/witness/order_probe.hpp"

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

/// Which random inputs get both signs, and how far from zero floating-point ones then reach.
struct SignedInputs {
  std::string only;  ///< A resource's name; empty for all of them.
  double range = 1;

  std::string description() const {
    return fmt::format("{} of both signs{}", only.empty() ? "inputs" : "values in '" + only + "'",
                       range == 1 ? "" : fmt::format(" (floats from -{0} to {0})", range));
  }
};

/// The job with about half of those values negated; nothing if none of them has a sign.
std::optional<Job> with_signed_inputs(Job job, const SignedInputs& inputs) {
  const std::set<std::string> steering = resources_that_steer(job);
  bool has_changed = false;
  for (Resource& resource : job.resources) {
    if (resource.declared.fill != Fill::random) continue;
    if (!inputs.only.empty() && inputs.only != resource.name) continue;
    const bool steers = steering.contains(resource.name);
    const Bytes usual = Contents().initial(resource);
    Bytes changed = usual;
    const std::uint64_t seed = std::hash<std::string>{}(resource.name);
    scan_cells(resource, usual.size(), false, [&](bool&, std::size_t, const Cell& cell) {
      using enum Scalar::Kind;
      const Scalar type = cell.scalar;
      const bool is_float = type.kind == floating && !type.is_packed();
      if (!is_float && type.kind != snorm && (type.kind != sint || steers)) return;
      const double factor =
          (scramble(seed + cell.offset) % 2 == 0 ? -1 : 1) * (is_float ? inputs.range : 1);
      store_bits(&changed[cell.offset], type,
                 encode(factor * load_value(&usual[cell.offset], type), type));
    });
    has_changed = has_changed || changed != usual;
    resource.make = [changed](ByteSpan into) {
      std::ranges::copy(changed, into.begin());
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

/// `inputs` describes them, to follow "with". Returns false if the first variant is undefined on
/// them, since they are then not inputs that it is meant for.
bool compare_on(Job first, Job variant, const std::string& inputs, ShaderCache& shaders,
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
  if (expected.finding()) return false;
  if (const auto finding = found.finding()) {
    if (finding->kind == interpreter::Kind::domain)
      verdict.complaint =
          fmt::format("with {}, it is undefined where {} is not, at {}:{}: {}", inputs, first_name,
                      finding->place.file, finding->place.line,
                      finding->description.substr(0, finding->description.size() - 1));
    return true;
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
    break;
  }
  return true;
}

}  // namespace

OtherInputsVerdict compare_on_other_inputs(const Job& first, const Job& variant,
                                           ShaderCache& shaders, std::size_t budget) {
  constexpr std::size_t most_single_inputs = 4;
  const std::string dirty = "outputs that start non-zero";
  OtherInputsVerdict verdict;
  const auto compare = [&](const std::optional<Job>& job, const std::string& description) {
    return !job || !verdict.complaint.empty() ||
           compare_on(*job, variant, description, shaders, budget / 6, verdict);
  };
  const auto compare_signed = [&](const SignedInputs& inputs) {
    const std::optional<Job> job = with_signed_inputs(first, inputs);
    if (!compare(job, inputs.description())) return false;
    if (job) compare(with_dirty_outputs(*job), inputs.description() + " and " + dirty);
    return true;
  };

  compare(with_dirty_outputs(first), dirty);
  if (compare_signed({.range = 4}) || compare_signed({})) return verdict;
  // One input may go under a square root, while the others can still be negative.
  std::size_t tried = 0;
  for (const Resource& resource : first.resources) {
    if (resource.declared.fill != Fill::random) continue;
    if (++tried > most_single_inputs || !compare_signed({.only = resource.name, .range = 4}))
      verdict.warnings.push_back(fmt::format(
          "The variants were not compared with negative values in '{}'{}.", resource.name,
          tried > most_single_inputs ? "" : ", because the first is undefined for them"));
  }
  return verdict;
}

}  // namespace cc
