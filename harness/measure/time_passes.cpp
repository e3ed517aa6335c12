#include "harness/measure/time_passes.hpp"

#include <fmt/core.h>

#include "harness/execute/batch_scheduler.hpp"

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
  const std::size_t longest_stretch = loaded.job().waits_for_each_command() ? 1 : 64;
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

/// Times the job's barriers between empty dispatches, against the same dispatches with none.
/// Taking them out of the job itself would not do: dispatches that leave the GPU partly idle would
/// then overlap, and the barriers would be charged with the kernels' own time.
std::function<Elapsed()> barrier_sampler(LoadedJob& loaded) {
  constexpr std::size_t most_barriers = 64;
  constexpr std::size_t dispatches_a_sample = 512;
  DeviceSession& session = loaded.session();
  const auto empty = session.build(
      {.shader = session.shaders().get({.files = {built_in_path("harness/probes/empty.comp")}})});
  Plan bare{.calls = {{.program = empty->program.get()}}, .settings = loaded.settings()};
  Plan ordered = bare;
  const std::size_t count = std::min(loaded.command_count(), most_barriers);
  for (std::size_t i = 0; i < count; ++i) {
    bare.commands.push_back({.work = Dispatch{}});
    ordered.commands.push_back(
        {.work = Dispatch{},
         .before = loaded.plan().commands[i * loaded.command_count() / count].before});
  }
  const std::shared_ptr<Sequence> with = session.device().record(ordered);
  const std::shared_ptr<Sequence> without = session.device().record(bare);
  Batch batch{.count = count};
  // The first run may include the driver's compiler.
  session.run(*with, batch);
  batch.repeats = static_cast<std::size_t>(
      std::clamp(longest_batch / 4 / session.run(*with, batch).host, 1.0,
                 static_cast<double>(dispatches_a_sample) / static_cast<double>(count)));
  const double iterations =
      static_cast<double>(batch.size()) / static_cast<double>(loaded.command_count());
  return [&session, empty, with, without, batch, iterations] {
    const auto warm_time = [&](Sequence& sequence) {
      session.run(sequence, batch);
      return session.run(sequence, batch) / iterations;
    };
    const Elapsed slow = warm_time(*with);
    const Elapsed fast = warm_time(*without);
    return Elapsed{.device = std::max(slow.device - fast.device, Seconds{}),
                   .host = std::max(slow.host - fast.host, Seconds{})};
  };
}

}  // namespace

std::vector<PartSampler> time_passes(CaseRun& run) {
  LoadedJob& loaded = run.loaded();
  Parts& parts = run.row().parts;
  std::vector<PartSampler> samplers;
  const bool is_batched = !loaded.job().waits_for_each_command();
  if (is_batched) list_barriers(loaded, run.row());
  std::set<std::string> labels;
  for (const Kernel& kernel : loaded.job().kernels) labels.insert(kernel.pass->label);
  for (const Transfer& transfer : loaded.job().all<Transfer>()) labels.insert(transfer.pass->label);
  if (labels.size() == 1) labels.clear();
  samplers.reserve(labels.size() + 1);
  for (const std::string& label : labels)
    samplers.push_back({.take = [&loaded, label] { return time_pass(loaded, label); },
                        .samples = &parts.passes[label]});
  if (is_batched && loaded.session().backend().api.supports_axis(axis_of(Barriers{}).name))
    samplers.push_back({.take = barrier_sampler(loaded), .samples = &parts.barriers});
  return samplers;
}

}  // namespace cc
