#include "harness/witness/order_probe.hpp"

#include <algorithm>

#include "harness/check/interpreted_job.hpp"
#include "harness/verify/difference.hpp"

namespace cc {
namespace {

/// What the runs of one version of the job showed.
struct Probe {
  OrderDependences seen;
  bool is_whole = false;   ///< Every workgroup ran, in every order.
  bool has_fault = false;  ///< The shader has undefined behaviour.
};

OrderDependence dependence_between(Resource resource, const Bytes& one, const Bytes& other) {
  resource.order = OrderDependence::none;
  if (!find_difference(resource, one, other)) return OrderDependence::none;
  resource.order = OrderDependence::placement;
  return find_difference(resource, one, other) ? OrderDependence::certain
                                               : OrderDependence::placement;
}

/// `seen` stays empty if not even two orders could be compared.
Probe run_in_three_orders(InterpretedJob& job, const OrderDependences& suspects,
                          std::size_t budget) {
  using enum interpreter::Interleaving;
  GroupSchedule schedule(budget, budget);
  const Interpretation first = job.run({}, schedule);
  if (!first.findings.empty() || first.is_stopped) return {.has_fault = !first.findings.empty()};
  LoadedJob& loaded = job.loaded();
  std::map<std::string, Bytes> usual;
  for (const auto& [name, level] : suspects) usual[name] = loaded.read(loaded.job().resource(name));

  Probe probe{.is_whole = schedule.ran_every_group() && first.skipped.empty()};
  for (const interpreter::Interleaving interleaving : {descending, scattered}) {
    // A workgroup that waits for an earlier one never ends in another order.
    if (job.run({.interleaving = interleaving}, schedule).is_stopped) {
      probe.is_whole = false;
      break;
    }
    for (const auto& [name, contents] : usual) {
      const Resource& resource = loaded.job().resource(name);
      if (probe.seen[name] != OrderDependence::certain)
        raise_to(probe.seen,
                 {{name, dependence_between(resource, contents, loaded.read(resource))}});
    }
  }
  return probe;
}

OrderDependence conclude(const Job& job, const Probe& probe, const std::string& name,
                         OrderDependence suspected) {
  using enum OrderDependence;
  // A race also moves results with the order. It must not be excused, so that its line is named.
  if (probe.has_fault) return placement;
  if (!probe.seen.contains(name)) return possible;
  const OrderDependence seen = probe.seen.at(name);
  if (probe.is_whole) return seen == none && suspected == placement ? placement : seen;
  // In a job of several dispatches, the workgroups that were skipped might have evened it out.
  if (seen == certain) return job.order.size() == 1 ? certain : possible;
  // The whole job might overflow a list. Robust access drops the excess, and order decides which.
  return job.workload->robust ? possible : suspected;
}

}  // namespace

OrderDependences probe_order_dependence(const Job& job, ShaderCache& shaders, Contents& contents,
                                        std::size_t budget) {
  const OrderDependences suspects = find_order_dependences(job);
  if (suspects.empty()) return {};
  const std::set<std::string> versions = shader_versions(job);
  OrderDependences levels;
  for (const std::string& api : versions) {
    Probe probe;
    try {
      InterpretedJob interpreted(job, api, shaders, contents);
      probe = run_in_three_orders(interpreted, suspects, budget / 3 / versions.size());
    } catch (const std::exception&) {
      // What the interpreter cannot run stays in doubt.
      probe = {};
    }
    for (const auto& [name, suspected] : suspects)
      raise_to(levels, {{name, conclude(job, probe, name, suspected)}});
  }
  return levels;
}

}  // namespace cc
