#include "harness/verify/activity.hpp"

#include "harness/execute/batch_scheduler.hpp"
#include "harness/job/carried_state.hpp"

namespace cc {

std::set<std::string> unsteady_state(LoadedJob& loaded) {
  const Job& job = loaded.job();
  CarriedState carried = find_carried_state(job);
  bool changes = std::ranges::any_of(carried.read_first, [&](const std::string& name) {
    const Resource& resource = job.resource(name);
    return !same_bytes(loaded.read_storage(resource), loaded.contents().initial(resource));
  });
  // What each iteration begins by clearing, such as a counter, comes out the same every time.
  if (!changes && !carried.written_first.empty()) {
    std::map<std::string, Bytes> after_one;
    for (const std::string& name : carried.written_first)
      after_one[name] = loaded.read_storage(job.resource(name));
    loaded.reset();
    BatchScheduler(loaded).iterate();
    changes = std::ranges::any_of(after_one, [&](const auto& held) {
      return !same_bytes(loaded.read_storage(job.resource(held.first)), held.second);
    });
  }
  if (!changes) return {};
  carried.read_first.merge(carried.written_first);
  return carried.read_first;
}

std::set<std::string> passes_with_no_groups(LoadedJob& loaded) {
  std::set<std::string> labels;
  for (const Kernel& kernel : loaded.job().kernels) {
    if (kernel.pass->indirect) labels.insert(kernel.pass->label);
  }
  if (!labels.empty()) loaded.restore();
  for (std::size_t i = 0; i < loaded.command_count() && !labels.empty(); ++i) {
    if (const Dispatch* dispatch = loaded.plan().commands[i].dispatch();
        dispatch != nullptr && dispatch->indirect != nullptr) {
      if (std::ranges::min(read_group_counts(*dispatch)) != 0)
        labels.erase(loaded.job().pass_at(i).label);
    }
    loaded.run({.first = i, .count = 1});
  }
  return labels;
}

}  // namespace cc
