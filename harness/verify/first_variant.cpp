#include "harness/verify/first_variant.hpp"

#include <fmt/format.h>

namespace cc {
namespace {

/// A reference may take only a sample, and a variant must be equal between those places too.
void hold_beyond_reference(const Job& first_job, const Verification& first, const Job& job,
                           Verification& verdict) {
  if (!verdict.complaint.empty()) return;
  const auto expectation = [](const auto& each) { return each.second.expectation; };
  verdict.other_outputs =
      !std::ranges::equal(first.audited, verdict.audited, {}, expectation, expectation);
  if (verdict.other_outputs) {
    verdict.disputed = std::ranges::all_of(first_job.workload->tune, [&](const Tunable& tunable) {
      return job.params.at(tunable.name) == first_job.params.at(tunable.name);
    });
    if (verdict.disputed)
      verdict.complaint = fmt::format("its parameters ask for other outputs than those of {}",
                                      first_job.workload->variant.name);
    return;
  }
  for (const auto& [name, expected] : first.unaudited) {
    const auto found = verdict.unaudited.find(name);
    if (found == verdict.unaudited.end() || found->second.size() != expected.size()) continue;
    const Resource& resource = first_job.resource(name);
    const auto difference = find_difference(resource, expected, found->second);
    // Each may be as far from the truth as the reference allows.
    const double slack = first.audited.contains(name) ? 2 * first.audited.at(name).tolerance : 0;
    if (!difference || difference->largest_error <= slack) continue;
    verdict.complaint =
        describe_with_values(resource, *difference, first_job.workload->variant.name);
    verdict.disputed = true;
    return;
  }
}

}  // namespace

void compare_with_first(const Job& first_job, const Verification& first, const Job& job,
                        Verification& verdict) {
  if (first.against == CheckedAgainst::reference)
    hold_beyond_reference(first_job, first, job, verdict);
  const std::string& source = first_job.workload->variant.name;
  // Agreeing with itself on other APIs does not make it equal to the first.
  if (verdict.against == CheckedAgainst::other_apis ||
      verdict.against == CheckedAgainst::interpreter)
    verdict.against = CheckedAgainst::nothing;
  std::string complaint;
  for (const auto& [name, expected] : first.outputs) {
    const Resource& resource = first_job.resource(name);
    const auto found = verdict.outputs.find(name);
    if (found == verdict.outputs.end() || found->second.size() != expected.size()) {
      complaint = fmt::format("'{}' has another size than in {}", name, source);
    } else if (const auto difference = find_difference(resource, expected, found->second)) {
      if (excuse_by_order(verdict, resource)) continue;
      complaint = describe_with_values(resource, *difference, source);
      verdict.mismatch = difference;
    } else if (first.vacuous.contains(name)) {
      continue;
    }
    verdict.unchecked.erase(name);
    if (verdict.against == CheckedAgainst::nothing) verdict.against = CheckedAgainst::first_variant;
    if (complaint.empty()) continue;
    verdict.complaint = complaint;
    verdict.disputed = true;
    return;
  }
}

std::set<std::string> resources_in_common(const Job& variant, const Verification& verdict) {
  std::set<std::string> names;
  for (const Resource& resource : variant.resources) {
    if (!resource.original) continue;
    const bool is_equal = variant.workload->has_reference()
                              ? verdict.audited.contains(resource.name)
                              : resource.declared.check.enabled;
    if (!resource.written || is_equal || !(resource.read || resource.original->read))
      names.insert(resource.name);
  }
  return names;
}

}  // namespace cc
