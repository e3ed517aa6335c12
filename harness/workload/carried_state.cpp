#include "harness/workload/carried_state.hpp"

#include "compiler/analysis/influence.hpp"

namespace cc {
namespace {

/// One step's use of one storage.
struct StorageUse {
  std::string storage;
  bool reads = false;
  bool writes = false;
  const Shader* shader = nullptr;  ///< Null for a copy's ends and for a count of groups.
  std::uint32_t slot = 0;
  bool counts_groups = false;
};

std::vector<StorageUse> uses_of(const Job& job, const Step& step) {
  if (const auto* transfer = std::get_if<Transfer>(&step)) {
    return {{.storage = transfer->storage(0), .reads = transfer->pass->action != Action::clear},
            {.storage = transfer->target(), .writes = true}};
  }
  const auto& launch = std::get<Launch>(step);
  const Kernel& kernel = job.kernels[launch.kernel];
  std::set<const Shader*> shaders = {kernel.main.shader.get()};
  for (const auto& [api, port] : kernel.ports) shaders.insert(port.shader.get());
  std::vector<StorageUse> uses;
  for (const Shader* shader : shaders) {
    for (const Binding& binding : shader->interface.bindings) {
      if (const Resource* resource = bound_resource(job.resources, *kernel.pass, binding))
        uses.push_back({.storage = storage_name(launch.renaming, resource->name),
                        .reads = binding.reads,
                        .writes = binding.writes,
                        .shader = shader,
                        .slot = binding.slot});
    }
  }
  if (kernel.pass->indirect)
    uses.push_back({.storage = storage_name(launch.renaming, kernel.pass->indirect->name),
                    .reads = true,
                    .counts_groups = true});
  return uses;
}

using Uses = std::vector<std::vector<StorageUse>>;  ///< By step.

/// The storage that is written once it has been read, and so differs when it is read again.
CarriedState all_carried(const Job& job, const Uses& uses) {
  std::set<std::string> written;
  std::map<std::string, bool> was_written_when_read;
  CarriedState carried;
  for (const std::size_t step : job.order) {
    for (const StorageUse& use : uses[step]) {
      if (use.reads) was_written_when_read.try_emplace(use.storage, written.contains(use.storage));
    }
    for (const StorageUse& use : uses[step]) {
      if (!use.writes) continue;
      written.insert(use.storage);
      const auto read = was_written_when_read.find(use.storage);
      if (read != was_written_when_read.end() && !job.resource(use.storage).declared.reset)
        (read->second ? carried.written_first : carried.read_first).insert(use.storage);
    }
  }
  return carried;
}

/// Follows carried storage through the steps to whatever it steers.
class Tracer {
public:
  explicit Tracer(const CarriedState& carried) {
    for (const auto* names : {&carried.read_first, &carried.written_first}) {
      for (const std::string& name : *names) sources_[name] = {name};
    }
  }

  /// Returns whether anything new was learnt.
  bool step(const std::vector<StorageUse>& uses) {
    bool grew = false;
    for (const StorageUse& from : uses) {
      if (!from.reads || !sources_.contains(from.storage)) continue;
      const std::set<std::string> sources = sources_.at(from.storage);
      Influence* influence = from.shader == nullptr ? nullptr : &influence_of(*from.shader);
      if (from.counts_groups || (influence != nullptr && influence->steering.contains(from.slot)))
        grew = add(steering, sources) || grew;
      for (const StorageUse& to : uses) {
        if (to.writes && (influence == nullptr || (to.shader == from.shader &&
                                                   influence->feeds[from.slot].contains(to.slot))))
          grew = add(sources_[to.storage], sources) || grew;
      }
    }
    return grew;
  }

  std::set<std::string> steering;

private:
  static bool add(std::set<std::string>& names, const std::set<std::string>& more) {
    const std::size_t before = names.size();
    names.insert(more.begin(), more.end());
    return names.size() != before;
  }

  Influence& influence_of(const Shader& shader) {
    if (!influences_.contains(&shader)) influences_[&shader] = find_influence(shader);
    return influences_[&shader];
  }

  std::map<std::string, std::set<std::string>>
      sources_;  ///< The carried storage that each depends on.
  std::map<const Shader*, Influence> influences_;
};

}  // namespace

CarriedState find_carried_state(const Job& job) {
  Uses uses;
  for (const Step& step : job.steps) uses.push_back(uses_of(job, step));
  CarriedState carried = all_carried(job, uses);
  Tracer tracer(carried);
  for (bool grew = true; grew;) {
    grew = false;
    for (const auto& step : uses) grew = tracer.step(step) || grew;
  }
  for (auto* names : {&carried.read_first, &carried.written_first})
    std::erase_if(*names, [&](const std::string& name) { return !tracer.steering.contains(name); });
  return carried;
}

}  // namespace cc
