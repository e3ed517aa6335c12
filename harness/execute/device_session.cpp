#include "harness/execute/device_session.hpp"

#include "harness/execute/limits.hpp"
#include "harness/job/resolve.hpp"
#include "harness/workload/points.hpp"
#include "support/os/captured_errors.hpp"

namespace cc {

DeviceSession::DeviceSession(const Backend& backend, const DeviceInfo& info,
                             const DeviceOptions& options, ShaderCache& shaders)
    : backend_(&backend),
      shaders_(&shaders),
      info_(info),
      options_(options),
      device_(backend.open(info, options)) {}

Job DeviceSession::probe_job(const std::string& name, const Params& params) {
  const Path file = built_in_path("harness/probes/" + name + ".toml");
  if (!probes_.contains(name)) probes_[name] = parse_workload(read_text(file), file);
  const Workload& workload = probes_[name];
  return resolve(workload, params_at(workload, {.requested = params}, {}), *shaders_);
}

std::shared_ptr<const BuiltProgram> DeviceSession::build(const ProgramSpec& spec) {
  constexpr std::size_t kept_programs = 64;
  for (const auto& [known, built] : programs_) {
    if (known.shader == spec.shader && known.native == spec.native && known.bound == spec.bound &&
        known.settings == spec.settings)
      return built;
  }
  if (!spec.native) require_within(traits().limits, spec.shader->interface);
  std::optional<CapturedErrors> errors;
  if (options_.lists_code) errors.emplace();
  const Stopwatch stopwatch;
  auto built = std::make_shared<BuiltProgram>(
      BuiltProgram{.program = device_->create_program(spec),
                   .front_end_time = spec.native ? Seconds{} : spec.shader->compile_time});
  built->build_time = stopwatch.elapsed();
  if (errors) built->printed = errors->text();
  if (programs_.size() == kept_programs) programs_.pop_front();
  return programs_.emplace_back(spec, built).second;
}

Elapsed DeviceSession::run(Sequence& sequence, const Batch& batch) const {
  const Timing timing = sequence.run(batch);
  const Timer& timer = traits().timer;
  const auto ticks =
      static_cast<double>(elapsed_ticks(timing.start_ticks, timing.end_ticks, timer.valid_bits));
  return {.device = Seconds(ticks * timer.period_ns * 1e-9),
          .host = timing.host_time,
          .issue = timing.issue_time};
}

std::uint64_t elapsed_ticks(std::uint64_t start, std::uint64_t end, unsigned valid_bits) {
  return (end - start) & (valid_bits >= 64 ? UINT64_MAX : (std::uint64_t{1} << valid_bits) - 1);
}

}  // namespace cc
