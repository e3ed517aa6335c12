#include "harness/inspect/compiled_programs.hpp"

#include "backends/radeonsi_listing.hpp"
#include "harness/execute/loaded_job.hpp"
#include "harness/job/resolve.hpp"
#include "harness/results/code_figures.hpp"
#include "harness/tune/tuner.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace cc {
namespace {

void describe_program(const ProgramInfo& info, bool is_cpu, CompiledShader& compiled) {
  const auto [x, y, z] = info.interface.local_size;
  compiled.invocations = std::size_t{x} * y * z;
  compiled.assembly = info.assembly;
  compiled.warnings = info.warnings;
  // A CPU driver's figures are placeholders.
  if (!is_cpu) compiled.statistics = info.statistics;
  if (!code_figures(compiled.statistics).shared_bytes)
    compiled.statistics["Shared memory size"] = static_cast<double>(info.interface.shared_bytes);
}

}  // namespace

CompiledShader blank_shader(const Trial& trial, const Case& which) {
  return {.workload = trial.workload->name,
          .shader = trial.workload->name,
          .target = trial.device->id,
          .api = which.backend->name(),
          .driver = trial.device->info_for(which.backend->name())->driver,
          .params = trial.point.requested,
          .axes = which.axes};
}

std::vector<CompiledShader> compile_programs(SessionPool& pool, const Trial& trial,
                                             const Case& which) {
  const Workload& workload = *trial.workload;
  DeviceSession& session = pool.session(trial, *which.backend);
  LoadedJob loaded(session, settings_for(trial, which, session.traits()), pool.contents());
  const auto prepare = [&](Params tuned) {
    tuned.merge(own_params(trial, which));
    loaded.prepare(resolve(
        workload, params_at(workload, trial.point, scale_for(workload, *trial.device), tuned),
        pool.shaders()));
  };
  try {
    first_supported(free_tunables(trial, which), [&](const Params& tuned) {
      prepare(tuned);
      for (const Launch& launch : loaded.job().all<Launch>()) loaded.program_for(launch);
    });
  } catch (const Error&) {
    // Each program says for itself why, and the others may still compile.
    prepare({});
  }
  CompiledShader blank = blank_shader(trial, which);
  for (const Tunable& tunable : workload.tune)
    blank.params[tunable.name] = loaded.job().params.at(tunable.name);
  std::vector<CompiledShader> all;
  std::set<const Program*> seen;
  std::set<std::size_t> refused;
  for (const Launch& launch : loaded.job().all<Launch>()) {
    if (refused.contains(launch.kernel)) continue;
    const Kernel& kernel = loaded.job().kernels[launch.kernel];
    const Code& code = kernel.code_for(blank.api);
    CompiledShader compiled = blank;
    compiled.shader =
        (code.native ? code.native->file : code.request.files.front()).filename().string();
    compiled.pass = kernel.pass->label;
    try {
      const BuiltProgram& built = *loaded.program_for(launch).built;
      if (!seen.insert(built.program.get()).second) continue;
      ProgramInfo info = built.program->info();
      read_radeonsi_listing(built.printed, info);
      describe_program(info, session.info().is_cpu, compiled);
    } catch (const Error& error) {
      refused.insert(launch.kernel);
      compiled.refusal = error.what();
      compiled.is_fault = dynamic_cast<const Unsupported*>(&error) == nullptr;
    }
    all.push_back(std::move(compiled));
  }
  return all;
}

}  // namespace cc
