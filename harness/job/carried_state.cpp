#include "harness/job/carried_state.hpp"

#include "compiler/analysis/influence.hpp"
#include "harness/job/storage_use.hpp"

namespace cc {
namespace {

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
