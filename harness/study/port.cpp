// The trials of a porting study.

#include "harness/study/port.hpp"

#include "harness/measure/timer.hpp"
#include "support/error.hpp"
#include "support/platform.hpp"
#include "support/text.hpp"

namespace cc {
namespace {

void defeat_disk_caches() {
  set_environment("MESA_SHADER_CACHE_DISABLE", "true");
  set_environment("__GL_SHADER_DISK_CACHE", "0");
  set_environment("CUDA_CACHE_DISABLE", "1");
  set_environment("POCL_KERNEL_CACHE", "0");
  set_environment("NEO_CACHE_PERSISTENT", "0");
  set_environment("AMD_VK_USE_PIPELINE_CACHE", "false");
}

/// What an application would do without thinking about it, even for a built-in workload.
AxisChoices usual(const Job& job) {
  AxisChoices choices = {{"gl-buffers", {"plain"}}};
  if (job.copies_on_device()) choices["gl-copy"] = {"command"};
  return choices;
}

bool has_loose_uniforms(const Job& job) {
  return std::ranges::any_of(job.kernels, [](const Kernel& kernel) {
    return std::ranges::any_of(kernel.main.shader->interface.bindings, [](const Binding& binding) {
      return binding.used && binding.kind == Binding::Kind::loose_uniforms;
    });
  });
}

std::vector<std::pair<std::string, AxisChoices>> choices_for(const Job& job) {
  std::vector<std::pair<std::string, AxisChoices>> choices;
  if (job.transfers.empty()) {
    choices = {
        {"spirv-opt", {{"spirv-opt", {"none", "performance", "size"}}, {"gl-shader", {"spirv"}}}},
        {"gl-shader", {{"gl-shader", {"glsl", "spirv"}}}},
        {"barriers", {{"barriers", {"minimal", "all"}}}}};
  }
  if (has_loose_uniforms(job))
    choices.push_back({"vk-uniforms", {{"vk-uniforms", {"ubo", "push"}}}});
  if (!std::ranges::all_of(job.resources,
                           [](const Resource& resource) { return resource.image.has_value(); }))
    choices.push_back({"gl-buffers", {{"gl-buffers", {"plain", "sparse"}}}});
  if (job.copies_on_device()) choices.push_back({"gl-copy", {{"gl-copy", {"command", "kernel"}}}});
  for (auto& [axis, values] : choices) values.merge(usual(job));
  return choices;
}

/// The parameter that sets the size, from its usual value down, or the user's own sweep.
std::vector<Point> sweep_points(const PortRequest& request, const Job& job, const Point& main,
                                std::string& swept) {
  const Workload& workload = *request.workload;
  const DeviceScale scale = scale_for(workload, *request.device);
  if (std::vector<Point> own = points_of(workload, request.overrides, request.quick, scale);
      own.size() > 1) {
    for (const auto& [name, value] : own.front().requested)
      swept = value == own.back().requested.at(name) ? swept : name;
    return own;
  }
  const auto size = std::ranges::find_if(workload.params, [](const Param& param) {
    return param.name == "n" || param.name == "side";
  });
  if (size == workload.params.end()) return {};
  swept = size->name;
  const double step = swept == "side" ? 4 : 16;
  std::vector<Point> points;
  for (double value = job.params.at(swept); value >= 16 && points.size() < 5;
       value = std::floor(value / step)) {
    Point point = main;
    point.requested[swept] = value;
    point.in_sweep = true;
    try {
      resolve(workload, params_at(workload, point, scale));
      points.insert(points.begin(), point);
    } catch (const InputError&) {
      // Its data files or its shader fix the size.
      break;
    }
  }
  return points.size() > 1 ? points : std::vector<Point>{};
}

}  // namespace

PortStudy study_port(const PortRequest& request, RunOptions options, const Listener& listener) {
  defeat_disk_caches();
  // The front end's own start-up is no part of this workload's compile time.
  probe_job("spin");
  const Workload& workload = *request.workload;
  const DeviceScale scale = scale_for(workload, *request.device);
  Point point = points_of(workload, request.overrides, request.quick, scale).back();
  point.in_sweep = false;
  PortStudy study{.device = request.device,
                  .job = resolve(workload, params_at(workload, point, scale))};
  study.hazards = find_hazards(study.job);
  const auto trial = [&](const Point& at, const std::vector<const Backend*>& backends,
                         const AxisChoices& axes) {
    return Trial{.workload = &workload,
                 .point = at,
                 .device = request.device,
                 .cases = cases_for(*request.device, backends, axes)};
  };
  options.tuning = Tuning::none;
  options.dissect = true;
  study.main = run_trials({trial(point, request.backends, usual(study.job))}, options, listener);
  options.dissect = false;

  // OpenCL is in the study as a third opinion only.
  std::vector<const Backend*> studied = request.backends;
  std::erase_if(studied, [&](const Backend* backend) {
    return !backend->heeds("barriers", {}) || std::ranges::none_of(study.main, [&](const Row& row) {
      return row.ok() && row.api == backend->name;
    });
  });
  for (const auto& [axis, values] : choices_for(study.job)) {
    for (const Backend* backend : studied) {
      const Trial variants = trial(point, {backend}, values);
      // A worker of its own for each, so that no compiler has seen the shader before.
      if (variants.cases.size() > 1)
        study.choices.push_back({.axis = axis, .rows = run_trials({variants}, options, listener)});
    }
  }
  std::erase_if(study.choices, [](const Choice& choice) { return choice.rows.empty(); });

  std::vector<Trial> sweep;
  for (const Point& at : studied.size() < 2 ? std::vector<Point>{}
                                            : sweep_points(request, study.job, point, study.swept))
    sweep.push_back(trial(at, studied, usual(study.job)));
  Listener collector = listener;
  collector.finished = [&](const Trial&, const Rows& rows) { study.sweep.push_back(rows); };
  run_trials(sweep, options, collector);
  study.interrupted = interrupting_signal() != 0;
  return study;
}

}  // namespace cc
