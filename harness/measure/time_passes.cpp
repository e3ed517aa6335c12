#include "harness/measure/time_passes.hpp"

#include <fmt/core.h>

namespace cc {
namespace {

void list_barriers(const LoadedJob& loaded, Row& row) {
  const std::vector<Command>& commands = loaded.plan().commands;
  for (std::size_t i = 0; i < commands.size(); ++i) {
    const std::string edge =
        fmt::format("{} -> {}{}", loaded.job().pass_at((i == 0 ? commands.size() : i) - 1).label,
                    i == 0 ? "next " : "", loaded.job().pass_at(i).label);
    const std::string text = loaded.session().backend().describe(commands[i].before);
    // Of an edge that recurs, the widest.
    if (text.size() > row.barriers[edge].size()) row.barriers[edge] = text;
  }
}

/// Runs whole iterations a stretch at a time, so that the pass sees the data that it would.
Elapsed time_pass(LoadedJob& loaded, const std::string& label) {
  constexpr std::size_t longest_stretch = 64;
  Elapsed total;
  loaded.reset();
  for (std::size_t first = 0, end = 0; first < loaded.command_count(); first = end) {
    while (end < loaded.command_count() && end - first < longest_stretch &&
           &loaded.job().pass_at(end) == &loaded.job().pass_at(first))
      ++end;
    const Elapsed elapsed = loaded.run({.first = first, .count = end - first});
    if (loaded.job().pass_at(first).label == label) total += elapsed;
  }
  return total;
}

}  // namespace

std::vector<PartSampler> time_passes(CaseRun& run, Seconds sample_time) {
  LoadedJob& loaded = run.loaded();
  Parts& parts = run.row().parts;
  std::vector<PartSampler> samplers;
  if (loaded.job().waits_for_each_command()) return samplers;
  list_barriers(loaded, run.row());
  std::set<std::string> labels;
  for (const Kernel& kernel : loaded.job().kernels) labels.insert(kernel.pass->label);
  for (const Transfer& transfer : loaded.job().all<Transfer>()) labels.insert(transfer.pass->label);
  if (labels.size() == 1) labels.clear();
  samplers.reserve(labels.size() + 1);
  for (const std::string& label : labels)
    samplers.push_back({.take = [&loaded, label] { return time_pass(loaded, label); },
                        .samples = &parts.passes[label]});
  // Group counts that are read before they are written could hang the device.
  const bool indirect = std::ranges::any_of(
      loaded.job().kernels, [](const Kernel& kernel) { return kernel.pass->indirect.has_value(); });
  if (indirect || !loaded.session().backend().api.supports_axis(axis_of(Barriers{}).name))
    return samplers;
  const auto scheduler = std::make_shared<BatchScheduler>(loaded);
  scheduler->calibrate(sample_time);
  const auto without_barriers = [&loaded, scheduler, usual = loaded.settings().get<Barriers>()] {
    loaded.set_barriers(Barriers::none);
    const Elapsed elapsed = scheduler->sample();
    loaded.set_barriers(usual);
    return elapsed;
  };
  samplers.push_back({.take = without_barriers, .samples = &parts.without_barriers});
  return samplers;
}

}  // namespace cc
