#include "harness/measure/contender.hpp"

#include <fmt/format.h>

#include "harness/measure/clocks.hpp"
#include "harness/measure/timer.hpp"
#include "harness/measure/tuner.hpp"
#include "harness/measure/tuning_cache.hpp"
#include "harness/peak/roofline.hpp"
#include "harness/results/statistics.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace cc {
namespace {

double nanoseconds(Seconds time) { return time.count() * 1e9; }

std::vector<double> column(const std::vector<Elapsed>& samples, Seconds Elapsed::* clock) {
  std::vector<double> values;
  values.reserve(samples.size());
  for (const Elapsed& sample : samples) values.push_back(nanoseconds(sample.*clock));
  return values;
}

/// A user's shader gets what its application would give it.
Settings settings_for(const Trial& trial, const Case& which, const Station& station) {
  return with_axes(trial.workload->reference != nullptr ? station.traits().fastest : Settings{},
                   which.axes);
}

}  // namespace

Contender::Contender(const Trial& trial, const Case& which, Station& station, Contents& contents)
    : trial_(&trial),
      row_(blank_row(trial, which)),
      rig_(station, settings_for(trial, which, station), contents) {}

Job Contender::job_at(const DeviceScale& scale, const Params& tuned) const {
  return resolve(*trial_->workload, params_at(*trial_->workload, trial_->point, scale, tuned));
}

void Contender::grow(DeviceScale& scale) {
  for (int step = 0; step < 10; ++step, scale.gflops *= 4) {
    rig_.load(job_at(scale, {}));
    rig_.restore();
    Pacer pacer(rig_);
    if (std::min(pacer.iterate().host, pacer.iterate().host) > Seconds(3e-3)) return;
  }
}

void Contender::tune(const DeviceScale& scale, Tuning tuning) {
  std::vector<Tunable> tunables = trial_->workload->tune;
  std::erase_if(tunables, [&](const Tunable& tunable) {
    return trial_->point.requested.contains(tunable.name);
  });
  if (tunables.empty() || tuning == Tuning::none) return;
  const DeviceInfo& info = rig_.station().info();
  const std::string key = fmt::format("{} {} on {}, {} units, {} {}", row_.name, row_.workload_hash,
                                      info.name, scale.units, info.driver, info.version);
  if (const auto cached = tuning == Tuning::cached ? load_tuning(key, tunables) : std::nullopt) {
    row_.tuned = *cached;
    return;
  }
  const Tuned tuned = cc::tune(
      rig_, tunables, [&](const Params& candidate) { return job_at(scale, candidate); },
      Seconds(trial_->workload->tune_seconds));
  row_.warnings = tuned.warnings;
  if (!tuned.usable) return;
  row_.tuned = tuned.values;
  if (const auto warning = store_tuning(key, tuned.values)) row_.warnings.push_back(*warning);
}

void Contender::describe_programs() {
  Settings settings = rig_.settings();
  std::vector<std::string> routes;
  for (const auto& built : rig_.programs()) {
    const ProgramInfo& info = built->program->info();
    add_once(routes, info.route);
    if (settings.vk_uniforms != VkUniforms::ubo &&
        info.settings.vk_uniforms != VkUniforms::automatic)
      settings.vk_uniforms = info.settings.vk_uniforms;
    // OpenGL compiles the source itself, and needs our front end only for reflection.
    if (info.route != "source") row_.phases["front_end"] += nanoseconds(built->front_end_time);
    if (settings.spirv_opt != SpirvOpt::none)
      row_.phases["optimise"] += nanoseconds(info.optimise_time);
    row_.phases["driver"] += nanoseconds(built->build_time - info.optimise_time);
    if (info.module_bytes != 0)
      row_.statistics["SPIR-V bytes"] += static_cast<double>(info.module_bytes);
    for (const auto& [name, value] : info.statistics)
      row_.statistics[name] = std::max(row_.statistics[name], value);
  }
  const bool ported = std::ranges::any_of(
      rig_.job().kernels, [&](const Kernel& kernel) { return kernel.ports.contains(row_.api); });
  row_.route = routes.empty()
                   ? "transfer"
                   : fmt::format("{}{}", ported ? "port, " : "", fmt::join(routes, ", "));
  if (!routes.empty())
    row_.compile_time = row_.phases["front_end"] + row_.phases["optimise"] + row_.phases["driver"];
  for (const Axis& axis : all_axes()) {
    if (axis.name == "gl-copy" && !rig_.job().copies_on_device()) continue;
    if (rig_.station().backend().heeds(axis.name, settings) &&
        axis.get(settings) < axis.values.size())
      row_.axes[axis.name] = axis.values[axis.get(settings)];
  }
}

void Contender::verify(const DeviceScale& scale, const Path& dump) {
  // Testing the timer first also keeps the start of the driver's compiler out of compile_time.
  timer_fault(rig_.station());
  Job job = job_at(scale, row_.tuned);
  row_.params = job.params;
  std::erase_if(row_.params, [](const auto& param) { return is_device_variable(param.first); });
  rig_.load(std::move(job));
  describe_programs();
  for (const Resource& resource : rig_.job().resources) rig_.contents().initial(resource);
  const Stopwatch uploading;
  rig_.restore();
  row_.phases["upload"] = nanoseconds(uploading.elapsed());
  pacer_ = std::make_unique<Pacer>(rig_);
  row_.phases["first_iteration"] = nanoseconds(pacer_->iterate().host);
  if (!dump.empty()) dump_resources(rig_, dump / row_.workload / row_.api);
  verdict_ = cc::verify(rig_);
  row_.phases["read_back"] = nanoseconds(verdict_.read_time);
  non_finite_ = count_non_finite(rig_);
  for (const std::string& warning : rig_.warnings()) row_.warnings.push_back(warning);
}

void Contender::warm_up(Seconds sample_time) {
  row_.timer = "host";
  if (rig_.job().transfers.empty() && !rig_.job().wait_each) {
    const std::string& fault = timer_fault(rig_.station());
    if (fault.empty()) row_.timer = "device";
    if (!fault.empty())
      row_.warnings.push_back(fmt::format(
          "Times are the host's, because the device's timer failed its test: {}.", fault));
  }
  if (rig_.settings().barriers == Barriers::none)
    row_.warnings.emplace_back(
        "Without barriers dispatches may overlap: the time is not comparable, and a passed check "
        "proves nothing.");
  raise_clock(rig_.station());
  pacer_->calibrate(sample_time);
}

Elapsed Contender::sample() {
  const Elapsed elapsed = pacer_->sample();
  if (const auto mhz = clock_mhz(rig_.station())) clocks_.push_back(*mhz);
  return elapsed;
}

void Contender::conclude(const std::vector<Elapsed>& samples) {
  row_.iterations = pacer_->iterations();
  row_.wall_time = median(column(samples, &Elapsed::host));
  if (rig_.job().transfers.empty()) row_.issue_time = median(column(samples, &Elapsed::issue));
  const auto plausible = [&](const Elapsed& sample) {
    const double iterations = pacer_->iterations_per_batch();
    return agrees_with_host(sample / (1 / iterations),
                            iterations * static_cast<double>(rig_.steps()), 0.5);
  };
  const bool stalled = std::ranges::any_of(
      samples, [](const Elapsed& sample) { return sample.device <= Seconds{}; });
  if (is_device_timed() &&
      (stalled || 2 * std::ranges::count_if(samples, plausible) < std::ssize(samples))) {
    row_.timer = "host";
    row_.warnings.push_back(fmt::format(
        "Times are the host's, because the device's timer read {} where the host's read {}.",
        format_time(median(column(samples, &Elapsed::device))), format_time(*row_.wall_time)));
  }
  row_.samples = column(samples, is_device_timed() ? &Elapsed::device : &Elapsed::host);
  if (is_device_timed()) {
    row_.timer_period = rig_.station().traits().timer.period_ns;
    row_.timer_bits = rig_.station().traits().timer.valid_bits;
  }
  if (!clocks_.empty()) row_.clock_mhz = median(clocks_);
  if (const auto& monitor = rig_.station().monitor;
      monitor && row_.clock_mhz && *row_.clock_mhz < 0.75 * monitor->clock_mhz)
    row_.warnings.push_back(fmt::format(
        "The GPU ran at {} MHz of its {}: it is throttled, or the work leaves it mostly idle.",
        *row_.clock_mhz, monitor->clock_mhz));
  if (count_non_finite(rig_) > non_finite_)
    row_.warnings.emplace_back(
        "Outputs drifted to NaN or infinity while being timed, which can change the speed; use "
        "reset = true.");
  hold_against_peak(row_, rig_.job().work, trial_->workload->cost, *trial_->device);
}

}  // namespace cc
