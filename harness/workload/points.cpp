#include "harness/workload/points.hpp"

#include <algorithm>
#include <cmath>

#include "support/error.hpp"

namespace cc {
namespace {

constexpr std::size_t max_points = 1000;
constexpr std::size_t few_points = 4;

Params variables_of(const DeviceScale& scale) {
  return {{"device_units", scale.units},
          {"device_group_units", scale.group_units},
          {"device_gflops", scale.gflops},
          {"device_stream_bytes", scale.stream_bytes}};
}

const Param& in_force(const Workload& workload, const Param& param, bool quick) {
  const auto smaller = std::ranges::find(workload.quick, param.name, &Param::name);
  return quick && smaller != workload.quick.end() ? *smaller : param;
}

std::vector<double> sweep_values(const Param& param, const DeviceScale& scale) {
  std::vector<double> values;
  values.reserve(param.values.size());
  for (const Expr& value : param.values) values.push_back(evaluate(value, variables_of(scale)));
  if (!param.is_range) return values;
  const double first = values[0];
  const double last = values[1];
  const double factor = values[2];
  if (first <= 0 || last < first || factor <= 1)
    throw InputError("{}: the range of '{}' needs 0 < from <= to and a factor above 1",
                     param.values[0].where, param.name);
  values = {first};
  while (values.back() * factor <= last && values.size() <= max_points)
    values.push_back(values.back() * factor);
  return values;
}

}  // namespace

bool is_device_variable(const std::string& name) { return variables_of({}).contains(name); }

bool has_parameter(const Workload& workload, const std::string& name) {
  return std::ranges::count(workload.params, name, &Param::name) +
             std::ranges::count(workload.tune, name, &Tunable::name) !=
         0;
}

std::set<std::string> float_parameters(const Workload& workload) {
  std::set<std::string> floats = workload.set_as_float;
  for (const Tunable& tunable : workload.tune) {
    if (tunable.is_float) floats.insert(tunable.name);
  }
  for (const Param& param : workload.params) {
    if (std::ranges::any_of(param.values,
                            [&](const Expr& value) { return is_float(value, floats); }))
      floats.insert(param.name);
  }
  return floats;
}

std::vector<Point> points_of(const Workload& workload, const Overrides& overrides, bool quick,
                             const DeviceScale& scale) {
  Overrides choices = overrides;
  std::erase_if(choices,
                [&](const auto& choice) { return !has_parameter(workload, choice.first); });
  for (const Param& declared : workload.params) {
    const Param& param = in_force(workload, declared, quick);
    if (param.is_sweep() && !choices.contains(param.name))
      choices[param.name] = sweep_values(param, scale);
  }
  std::vector<Point> points = {{.quick = quick}};
  for (const auto& [name, values] : choices) {
    if (points.size() * values.size() > max_points)
      throw InputError("{}: the sweep exceeds the limit of {} points; narrow it with --set",
                       workload.name, max_points);
    std::vector<Point> finer;
    for (Point point : points) {
      for (auto value = values.begin(); value != values.end(); ++value) {
        point.requested[name] = *value;
        if (std::find(values.begin(), value, *value) == value) finer.push_back(point);
      }
    }
    points = std::move(finer);
  }
  for (Point& point : points) point.in_sweep = points.size() > few_points;
  return points;
}

Params params_at(const Workload& workload, const Point& point, const DeviceScale& scale,
                 const Params& tuned) {
  Params params = point.requested;
  params.insert(tuned.begin(), tuned.end());
  params.merge(variables_of(scale));
  for (const Tunable& tunable : workload.tune)
    params.try_emplace(tunable.name, tunable.candidates.front());
  for (const Param& param : workload.params) {
    if (params.contains(param.name)) continue;
    const double value = evaluate(in_force(workload, param, point.quick).values.front(), params);
    params[param.name] = value;
  }
  return params;
}

}  // namespace cc
