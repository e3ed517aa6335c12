#include "harness/job/order_dependence.hpp"

#include <algorithm>

#include "harness/job/storage_use.hpp"

namespace cc {
namespace {

class OrderTracer {
public:
  void step(const std::vector<StorageUse>& uses) {
    std::map<const Shader*, std::set<std::uint32_t>> unsteady_slots;
    bool spoils_all = false;
    for (const StorageUse& use : uses) {
      if (!use.reads || !by_storage.contains(use.storage)) continue;
      // The source of a copy, or the group counts of a dispatch.
      if (use.shader == nullptr) spoils_all = true;
      unsteady_slots[use.shader].insert(use.slot);
    }
    for (const StorageUse& use : uses) {
      if (!use.writes) continue;
      const OrderDependence level =
          spoils_all ? OrderDependence::possible : level_of(use, unsteady_slots[use.shader]);
      if (level != OrderDependence::none) raise_to(by_storage, {{use.storage, level}});
    }
  }

  OrderDependences by_storage;

private:
  OrderDependence level_of(const StorageUse& use, const std::set<std::uint32_t>& unsteady) {
    if (use.shader == nullptr) return OrderDependence::none;
    const auto [entry, is_new] = analysed_.try_emplace({use.shader, unsteady});
    if (is_new && (!unsteady.empty() || has_atomics(*use.shader)))
      entry->second = find_order_dependence(DataFlow(*use.shader), unsteady);
    return entry->second[use.slot];
  }

  std::map<std::pair<const Shader*, std::set<std::uint32_t>>,
           std::map<std::uint32_t, OrderDependence>>
      analysed_;
};

}  // namespace

OrderDependences find_order_dependences(const Job& job) {
  std::vector<std::vector<StorageUse>> uses;
  uses.reserve(job.steps.size());
  for (const Step& step : job.steps) uses.push_back(uses_of(job, step));
  OrderTracer tracer;
  for (const std::size_t step : job.order) tracer.step(uses[step]);
  OrderDependences levels;
  for (const Resource& resource : job.resources) {
    const auto found = tracer.by_storage.find(storage_name(job.final_names, resource.name));
    if (found != tracer.by_storage.end()) levels[resource.name] = found->second;
  }
  return levels;
}

void raise_to(OrderDependences& levels, const OrderDependences& others) {
  for (const auto& [name, level] : others) levels[name] = std::max(levels[name], level);
}

}  // namespace cc
