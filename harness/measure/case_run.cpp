#include "harness/measure/case_run.hpp"

#include <fmt/format.h>

#include "backends/monitors/nvml.hpp"
#include "harness/execute/gpu_clock.hpp"
#include "harness/execute/timer_test.hpp"
#include "harness/job/resolve.hpp"
#include "harness/job/variants.hpp"
#include "harness/measure/energy.hpp"
#include "harness/measure/roofline.hpp"
#include "harness/results/statistics.hpp"
#include "harness/tune/tuning_cache.hpp"
#include "harness/verify/activity.hpp"
#include "harness/verify/unwritten.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace cc {
namespace {

/// Each may cost a timeout or a reset of the GPU, which only `tune` was asked to risk.
constexpr std::size_t most_fatal_candidates = 3;

double nanoseconds(Seconds time) { return time.count() * 1e9; }

std::vector<double> column(const std::vector<Elapsed>& samples, Seconds Elapsed::* clock) {
  std::vector<double> values;
  values.reserve(samples.size());
  for (const Elapsed& sample : samples) values.push_back(nanoseconds(sample.*clock));
  return values;
}

void add_time(std::optional<double>& total, Seconds time) {
  total = total.value_or(0) + nanoseconds(time);
}

/// Where the programs chose differently, the latest of the axis's values speaks for them.
std::optional<std::string> value_in_force(const LoadedJob& loaded, const Axis& axis) {
  std::optional<std::string> value = loaded.settings().value_of(axis);
  for (const auto& built : loaded.programs()) {
    const auto chosen = built->program->info().settings.value_of(axis);
    if (chosen && (!value || std::ranges::find(axis.values, *chosen) >
                                 std::ranges::find(axis.values, *value)))
      value = chosen;
  }
  return value;
}

}  // namespace

Row blank_row(const Trial& trial, const Case& which) {
  std::vector<std::string> floats;
  for (const Tunable& tunable : free_tunables(trial, which)) {
    if (tunable.is_float) floats.push_back(tunable.name);
  }
  return {{.name = case_name(trial, which),
           .workload = trial.workload->name,
           .workload_hash = trial.workload_of(which).hash,
           .about = trial.workload->about,
           .api = which.backend->name(),
           .device = trial.device->id,
           .params = trial.point.requested,
           .axes = which.axes,
           .requested = {.params = trial.point.requested,
                         .axes = which.axes,
                         .quick = trial.point.quick},
           .variant = trial.workload_of(which).variant.name,
           .first_variant = which.variant != nullptr ? trial.workload->variant.name : "",
           .real_tunables = floats}};
}

CaseRun::CaseRun(const Trial& trial, const Case& which, DeviceSession& session, Contents& contents)
    : trial_(&trial),
      case_(&which),
      workload_(&trial.workload_of(which)),
      row_(blank_row(trial, which)),
      loaded_(session, settings_for(trial, which, session.traits()), contents) {}

Params CaseRun::params_of(const Workload& workload, const Sizing& sizing, Params tuned) const {
  tuned.insert(sizing.grown.begin(), sizing.grown.end());
  tuned.merge(own_params(*trial_, *case_));
  return params_at(workload, trial_->point, sizing.scale, tuned);
}

Job CaseRun::job_at(const Sizing& sizing, const Params& tuned) const {
  const auto job_of = [&](const Workload& workload, const Params& values) {
    return resolve(workload, params_of(workload, sizing, values), loaded_.session().shaders());
  };
  Job job = job_of(*workload_, tuned);
  if (case_->variant != nullptr) share_inputs(job_of(*trial_->workload, {}), job);
  return job;
}

Params CaseRun::load_untuned(const Sizing& sizing) {
  return first_supported(free_tunables(*trial_, *case_),
                         [&](const Params& values) { loaded_.load(job_at(sizing, values)); });
}

Seconds CaseRun::try_size(const Sizing& sizing) {
  load_untuned(sizing);
  // The first run may include the driver's compiler.
  Seconds least = Seconds::max();
  for (int run = 0; run < 2; ++run) {
    loaded_.restore();
    least = std::min(least, BatchScheduler(loaded_).iterate().host);
  }
  return least;
}

void CaseRun::tune(const Sizing& sizing, const RunOptions& options, const CandidateListener& hear) {
  const Tuning tuning = options.tuning;
  const std::vector<Tunable> tunables = free_tunables(*trial_, *case_);
  if (tunables.empty() || tuning == Tuning::none) return;
  const DeviceInfo& info = loaded_.session().info();
  const TuningKey key{.workload_hash = row_.workload_hash,
                      .requested = row_.requested,
                      .api = row_.api,
                      .device = info,
                      .units = sizing.scale.units};
  if (const auto cached = tuning == Tuning::cached ? load_tuning(key, tunables) : std::nullopt) {
    row_.tuned = *cached;
    return;
  }
  TuningRequest request{.tunables = tunables,
                        .job_at = [&](const Params& values) { return job_at(sizing, values); },
                        .search = {.budget = tuning_budget(*workload_, *trial_->device)},
                        .known = case_->tried,
                        .hear = hear,
                        .is_listing = tuning == Tuning::listed};
  if (workload_->tune_first.contains(row_.api)) request.first = workload_->tune_first.at(row_.api);
  if (request.is_listing) {
    request.search = options.search;
    if (request.search.budget) *request.search.budget -= case_->tuning_time;
  } else if (case_->tried.size() >= most_fatal_candidates) {
    row_.warnings.emplace_back(
        "It is not tuned, since too many candidates crashed or hung. Take them out of [tune], or "
        "use 'compare tune'.");
    return;
  }
  const Tuned tuned = cc::tune(loaded_, request);
  if (request.is_listing && !tuned.usable) throw Error("every candidate was rejected");
  row_.warnings = tuned.warnings;
  if (!tuned.usable) return;
  row_.tuned = tuned.values;
  if (request.is_listing && tuned.was_cut_short && load_tuning(key, tunables)) return;
  if (const auto warning = store_tuning(key, tuned.values)) row_.warnings.push_back(*warning);
}

void CaseRun::describe_programs() {
  Routes routes{.ported = std::ranges::any_of(loaded_.job().kernels, [&](const Kernel& kernel) {
                  return kernel.ports.contains(row_.api);
                })};
  Phases& phases = row_.phases;
  for (const auto& built : loaded_.programs()) {
    const ProgramInfo& info = built->program->info();
    add_once(routes.taken, info.route);
    // A driver that is given the source compiles it itself, and our front end only reflects it.
    add_time(phases.front_end, info.route == Route::source ? Seconds{} : built->front_end_time);
    add_time(phases.optimise,
             info.settings.get<SpirvOpt>() == SpirvOpt::none ? Seconds{} : info.optimise_time);
    add_time(phases.driver, built->build_time - info.optimise_time);
    row_.compile_time =
        phases.front_end.value_or(0) + phases.optimise.value_or(0) + phases.driver.value_or(0);
    if (info.module_bytes != 0)
      row_.spirv_bytes = row_.spirv_bytes.value_or(0) + static_cast<double>(info.module_bytes);
    for (const auto& [name, value] : info.statistics)
      row_.statistics[name] = std::max(row_.statistics[name], value);
  }
  row_.route = routes;
  for (const Resource& resource : loaded_.job().resources) {
    if (resource.image)
      row_.images[resource.name] =
          resource.image->as_buffer ? ImageForm::buffer : ImageForm::native;
  }
  const Api& api = loaded_.session().backend().api;
  for (const auto& [axis, only_with] : api.axes) {
    const auto value = value_in_force(loaded_, *axis);
    if (value && lists_axis(loaded_.job(), *axis) &&
        api.supports_axis(axis->name, loaded_.settings()))
      row_.axes[axis->name] = *value;
  }
}

/// An own kernel is an extra, which may rule out a size or meet a driver that refuses it. The row
/// of the shared shaders then stands alone, and the run does not fail.
void CaseRun::require_buildable(const Job& job) {
  loaded_.prepare(job);
  try {
    for (const Launch& launch : loaded_.job().all<Launch>()) loaded_.program_for(launch);
  } catch (const DeviceLost&) {
    throw;
  } catch (const Error& error) {
    throw Unsupported("{}", error.what());
  }
}

void CaseRun::build(const Sizing& sizing) {
  // Testing the timer first also keeps the start of the driver's compiler out of compile_time.
  timer_fault(loaded_.session());
  const auto note_params = [&] {
    row_.params = params_of(*workload_, sizing, row_.tuned);
    std::erase_if(row_.params, [](const auto& param) { return is_device_variable(param.first); });
  };
  note_params();
  if (row_.is_own_kernel()) require_buildable(job_at(sizing, row_.tuned));
  if (!row_.tuned.empty()) {
    loaded_.load(job_at(sizing, row_.tuned));
  } else if (row_.tuned = load_untuned(sizing); !row_.tuned.empty()) {
    note_params();
    row_.warnings.push_back(
        fmt::format("The device cannot run the default values, so this row uses {}.",
                    format_params(row_.tuned)));
  }
  describe_programs();
}

void CaseRun::verify(const Path& dump) {
  for (const Resource& resource : loaded_.job().resources) loaded_.contents().initial(resource);
  const Stopwatch uploading;
  loaded_.restore();
  row_.phases.upload = nanoseconds(uploading.elapsed());
  scheduler_ = std::make_unique<BatchScheduler>(loaded_);
  row_.phases.first_iteration = nanoseconds(scheduler_->iterate().host);
  if (!dump.empty()) dump_resources(loaded_, dump / row_.workload / row_.api);
  verdict_ = cc::verify(loaded_);
  row_.phases.read_back = nanoseconds(verdict_.read_time);
  non_finite_ = count_non_finite(loaded_);
  for (const std::string& warning : loaded_.warnings()) row_.warnings.push_back(warning);
  if (verdict_.complaint.empty()) observe_activity();
}

void CaseRun::observe_activity() {
  const Job& job = loaded_.job();
  loaded_.restored = unsteady_state(loaded_);
  const std::set<std::string> empty = passes_with_no_groups(loaded_);
  if (!empty.empty() && std::ranges::all_of(job.kernels, [&](const Kernel& kernel) {
        return empty.contains(kernel.pass->label);
      }))
    throw Error("no workgroup ran: the indirect workgroup counts are zero");
  for (const std::string& label : empty)
    row_.warnings.push_back(
        fmt::format("No workgroup of {} ran, because its indirect workgroup counts are zero; so "
                    "there is no rate.",
                    label));

  const std::set<std::string> names = find_unwritten(loaded_, verdict_);
  const auto outputs = std::ranges::count_if(job.resources, &Resource::written);
  verdict_.wrote_nothing = std::ssize(names) == outputs;
  row_.idle = verdict_.wrote_nothing || !empty.empty();
  if (outputs == 0) row_.warnings.emplace_back("Nothing is written, so there is no rate.");
  if (!names.empty())
    row_.warnings.push_back(
        fmt::format("'{}' {} unchanged after an iteration. If that is a surprise, check the "
                    "uniforms and the input data.",
                    fmt::join(names, "', '"), names.size() == 1 ? "is" : "are"));
}

void CaseRun::warm_up(Seconds sample_time, std::optional<std::size_t> iterations) {
  row_.restored.assign(loaded_.restored.begin(), loaded_.restored.end());
  row_.timer = Clock::host;
  if (!loaded_.job().waits_for_each_command() && !loaded_.job().wait_each) {
    const std::string& fault = timer_fault(loaded_.session());
    if (fault.empty()) row_.timer = Clock::device;
    if (!fault.empty())
      row_.warnings.push_back(fmt::format(
          "Times are the host's, because the device's timer failed its test: {}.", fault));
  }
  if (loaded_.settings().get<Barriers>() == Barriers::none)
    row_.warnings.emplace_back(
        "Without barriers dispatches may overlap: the time is not comparable, and a passed check "
        "proves nothing.");
  calibrate(sample_time, iterations);
}

void CaseRun::calibrate(Seconds sample_time, std::optional<std::size_t> iterations) {
  raise_clock(loaded_.session());
  scheduler_->calibrate(sample_time);
  if (iterations) scheduler_->set_iterations(*iterations);
}

void CaseRun::rebuild() {
  loaded_.session().forget_programs();
  loaded_.load(loaded_.job());
  loaded_.restore();
  // Some drivers compile at the first dispatch.
  scheduler_->iterate();
}

Elapsed CaseRun::sample() {
  const Elapsed elapsed = scheduler_->sample();
  if (const auto mhz = clock_mhz(loaded_.session())) clocks_.push_back(*mhz);
  return elapsed;
}

void CaseRun::take(const std::vector<Elapsed>& samples) {
  row_.iterations = scheduler_->iterations();
  row_.wall_time = median(column(samples, &Elapsed::host));
  if (!loaded_.job().only_transfers()) row_.issue_time = median(column(samples, &Elapsed::issue));
  const auto plausible = [&](const Elapsed& sample) {
    const double iterations = scheduler_->iterations_per_batch();
    return agrees_with_host(sample / (1 / iterations),
                            iterations * static_cast<double>(loaded_.command_count()), 0.5);
  };
  const bool stalled = std::ranges::any_of(
      samples, [](const Elapsed& sample) { return sample.device <= Seconds{}; });
  if (is_device_timed() &&
      (stalled || 2 * std::ranges::count_if(samples, plausible) < std::ssize(samples))) {
    row_.timer = Clock::host;
    row_.warnings.push_back(fmt::format(
        "Times are the host's, because the device's timer read {} where the host's read {}.",
        format_time(median(column(samples, &Elapsed::device))), format_time(*row_.wall_time)));
  }
  row_.samples = column(samples, is_device_timed() ? &Elapsed::device : &Elapsed::host);
}

void CaseRun::measure_energy() {
  const auto& monitor = loaded_.session().nvml;
  // Restoring its inputs would count as the work's own energy.
  if (!monitor || row_.idle || loaded_.resets()) return;
  if (const auto energy = cc::measure_energy([&] { return nvml_joules(monitor->index); },
                                             [&] { return scheduler_->keep_busy(); })) {
    row_.joules = energy->joules;
    row_.watts = energy->watts;
  }
}

void CaseRun::conclude() {
  if (is_device_timed()) {
    row_.timer_period = loaded_.session().traits().timer.period_ns;
    row_.timer_bits = loaded_.session().traits().timer.valid_bits;
  }
  if (!clocks_.empty()) row_.clock_mhz = median(clocks_);
  if (const auto& monitor = loaded_.session().nvml;
      monitor && row_.clock_mhz && *row_.clock_mhz < 0.75 * monitor->clock_mhz)
    row_.warnings.push_back(fmt::format(
        "The GPU ran at {} MHz of its {}: it is throttled, or the work leaves it mostly idle.",
        *row_.clock_mhz, monitor->clock_mhz));
  // Some drivers compile at the first dispatch.
  const double late = row_.phases.first_iteration.value_or(0) - (10 * row_.wall_time.value_or(0));
  if (const double compiling = row_.compile_time.value_or(0) + std::max(late, 0.0);
      compiling > 10e9)
    row_.warnings.push_back(fmt::format("Compiling was slow: it took {}, which is not in the time.",
                                        format_time(compiling)));
  if (count_non_finite(loaded_) > non_finite_)
    row_.warnings.emplace_back(
        "Outputs drifted to NaN or infinity while being timed, which can change the speed; use "
        "reset = true.");
  if (!row_.idle) compare_with_peak(row_, loaded_.job().work, workload_->cost, *trial_->device);
}

}  // namespace cc
