#include "harness/commands/emit/vulkan_host.hpp"

#include <fmt/ranges.h>

#include "harness/codegen/host_project.hpp"
#include "harness/job/checkpoints.hpp"
#include "harness/job/resolve.hpp"
#include "harness/report/model/row_format.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace cc {
namespace {

/// The first run of the pass's commands. A group's are those of all the passes in it.
Range commands_of(const Job& job, const std::string& pass) {
  if (pass.empty()) return {.count = job.order.size()};
  Range range;
  std::vector<std::string> numbers;
  for (std::size_t position = 0; position < job.order.size(); ++position) {
    const std::string number = split(job.pass_at(position).label, ' ').back();
    add_once(numbers, number);
    if (number != pass && !number.starts_with(pass + ".")) continue;
    if (range.count == 0) range.first = position;
    if (range.end() == position) ++range.count;
  }
  if (range.count == 0)
    throw InputError("choose one of the passes of {} with --pass={}", job.workload->name,
                     fmt::join(numbers, "|"));
  return range;
}

/// The first API whose outputs are verified, from Vulkan on. Where Vulkan's are wrong, the program
/// is then one that shows it.
std::optional<std::pair<Trial, Row>> verified_run(Context& context, const Trial& all) {
  RunTrials request{.options = context.options.run};
  RunOptions& options = request.options;
  options.tuning = Tuning::none;
  options.brief = true;
  options.samples = options.iterations = 1;
  options.energy = options.counts_work = false;
  if (all.cases.empty()) return std::nullopt;
  request.trials = {all};
  const Rows rows = run_trials(context.isolation, request, context.terminal.progress_listener());
  for (std::size_t i = 0; i < rows.size(); ++i) {
    Trial trial = as_run(all, rows[i]);
    trial.cases = {all.cases[i]};
    if (rows[i].ok()) return std::pair(trial, rows[i]);
    if (rows[i].api == vulkan_api().name)
      context.terminal.complain("warning", fmt::format("here Vulkan's row is {}: {}",
                                                       status_word(rows[i]), rows[i].reason));
  }
  return std::nullopt;
}

/// A whole job's `expect`s count for more than the interpreter's results.
void take_expects(const Job& job, StretchContents& contents) {
  for (const Resource& resource : job.resources) {
    const auto after = contents.after.find(storage_name(job.final_names, resource.name));
    if (after != contents.after.end() && !resource.declared.expect.empty())
      std::ranges::copy(given_expected(resource), after->second.begin());
  }
}

}  // namespace

void emit_vulkan_host(Context& context, const Workload& workload, const Point& point,
                      const std::string& pass, const Settings& settings, const Path& folder) {
  const Options& options = context.options;
  commands_of(resolve(workload, params_at(workload, point, {}), context.shaders), pass);
  const DeviceInventory inventory = context.optional_inventory();
  const PhysicalDevice no_device{.id = host_cpu_id, .name = "no device", .is_cpu = true};
  const PhysicalDevice& device = inventory.devices.empty()
                                     ? no_device
                                     : *select_devices(inventory.devices, options.device).front();
  const Trial all{.workload = &workload,
                  .point = point,
                  .device = &device,
                  .cases = cases_for(device, options.backends, {})};
  const auto verified = verified_run(context, all);
  const Job job = resolve(
      workload,
      params_at(workload, verified ? verified->first.point : point, scale_for(workload, device)),
      context.shaders);
  const Range commands = commands_of(job, pass);

  StretchContents contents;
  std::string source = "those of compute-compare's interpreter";
  if (verified) {
    const TemporaryFolder saved;
    const SaveStretch request{.trial = verified->first,
                              .options = options.run.device,
                              .commands = commands,
                              .folder = saved.path()};
    const Outcome end =
        IsolatedTask(context.isolation, request).wait(options.run.timeout, [](const Message&) {});
    if (!end.failure.empty())
      throw Error("the outputs of {} could not be read: {}", workload.name, end.failure);
    contents = read_stretch(job, commands, saved.path());
    source = fmt::format("those of {} on {}", api_title(verified->second.api), device.name);
  } else {
    contents = interpret_stretch(job, commands, context.shaders);
    if (commands.count == job.order.size()) take_expects(job, contents);
    source += ", or the workload's own `expect`";
  }
  const HostProject project =
      host_project(job, commands, contents, source, settings, context.shaders);
  context.outputs.write_project(folder, project.files);
  for (const std::string& warning : project.warnings) context.terminal.complain("warning", warning);
  context.terminal.complain("note",
                            fmt::format("{} is a CMake project. Its expected outputs are {}.",
                                        folder.generic_string(), source));
}

}  // namespace cc
