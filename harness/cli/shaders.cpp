// The commands that read a shader and need no device.

#include <fmt/format.h>

#include "harness/cli/commands.hpp"
#include "harness/study/emit.hpp"
#include "harness/workload/guess.hpp"
#include "support/error.hpp"
#include "support/platform.hpp"
#include "support/text.hpp"

namespace cc {
namespace {

OutputKind kind_of(EmitTarget target) {
  if (target == EmitTarget::spirv) return OutputKind::spirv;
  if (target == EmitTarget::layout) return OutputKind::layout_json;
  return target == EmitTarget::patch ? OutputKind::patch : OutputKind::source;
}

const Kernel& chosen_kernel(const Job& job, const std::string& pass) {
  std::vector<std::string> numbers;
  for (const Kernel& kernel : job.kernels) {
    const std::string number = split(kernel.pass->label, ' ').back();
    if (number == pass) return kernel;
    add_once(numbers, number);
  }
  if (numbers.empty()) throw InputError("{} has no shader", job.workload->name);
  if (numbers.size() == 1 && pass.empty()) return job.kernels.front();
  throw InputError("choose one of the passes of {} with --pass={}", job.workload->name,
                   fmt::join(numbers, "|"));
}

}  // namespace

int init_command(Context& context) {
  const Options& options = context.options;
  // Where the text will be saved is not known unless --out says.
  const auto spelling = [&](const Path& path) {
    return options.out.empty() ? absolute(path).lexically_normal()
                               : proximate(path, absolute(options.out).parent_path());
  };
  std::vector<LoneShader> shaders;
  shaders.reserve(options.files.size());
  for (const Path& file : options.files)
    shaders.push_back({.shader = context.shaders.get(request_for(file, options.shader)),
                       .spelling = spelling(file)});
  ShaderOptions written = options.shader;
  std::ranges::transform(written.include_dirs, written.include_dirs.begin(), spelling);
  context.deliver(OutputKind::workload, guess_workload(shaders, written).text);
  return 0;
}

int emit_command(Context& context) {
  const Options& options = context.options;
  const Workload workload = context.workloads().front();
  const std::vector<Point> points = points_of(workload, options.overrides, false, {});
  if (points.size() > 1)
    context.terminal.complain(
        "warning",
        fmt::format("emit takes one point of a sweep, and took {}; --set chooses another",
                    format_params(points.front().requested)));
  const Job job = resolve(workload, params_at(workload, points.front(), {}), context.shaders);
  // Passes may share files, so a patch is for them all.
  const bool takes_all =
      options.emit_target == EmitTarget::patch && options.pass.empty() && !job.kernels.empty();
  const auto kernels =
      takes_all ? std::span(job.kernels) : std::span(&chosen_kernel(job, options.pass), 1);
  Settings settings;
  for (const auto& [axis, values] : options.axes) {
    if (values.size() != 1) throw InputError("emit takes one value of --{}", axis);
    settings.values[axis] = values.front();
  }
  if (options.emit_target == EmitTarget::spirv && options.out.empty() && is_terminal(stdout))
    throw InputError("SPIR-V is binary; give --out=FILE");
  const std::string product = emit(job, kernels, options.emit_target, settings);
  if (product.empty()) {
    const auto lenient = std::ranges::find_if(
        kernels, [](const Kernel& kernel) { return !kernel.main.shader->leniencies.empty(); });
    if (lenient == kernels.end()) {
      context.terminal.complain("note", "it is valid for Vulkan as it is");
    } else {
      const Leniency& first = lenient->main.shader->leniencies.front();
      context.terminal.complain(
          "warning", fmt::format("there is no patch for this: {}: {}", first.where, first.text));
    }
  }
  const OutputKind kind = kind_of(options.emit_target);
  context.deliver(kind, kind == OutputKind::source ? sealed(product) : product);
  return 0;
}

}  // namespace cc
