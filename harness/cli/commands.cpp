#include "harness/cli/commands.hpp"

#include <fmt/format.h>

#include "harness/cli/terminal.hpp"
#include "harness/report/phrases.hpp"
#include "harness/workload/catalog.hpp"
#include "harness/workload/job.hpp"
#include "support/error.hpp"
#include "support/platform.hpp"
#include "support/text.hpp"

namespace cc {
namespace {

PeakModel model_for(const Options& options) {
  const Path file = options.peaks.empty() ? user_folder("XDG_CONFIG_HOME", ".config") / "peaks.toml"
                                          : options.peaks;
  return options.peaks.empty() && !is_file(file) ? PeakModel()
                                                 : PeakModel(read_text(file), file.string());
}

void require_known_parameters(const std::vector<Workload>& workloads, const Overrides& overrides) {
  std::vector<std::string> names;
  for (const Workload& workload : workloads) {
    for (const Param& param : workload.params) add_once(names, param.name);
    for (const Tunable& tunable : workload.tune) add_once(names, tunable.name);
  }
  for (const auto& [name, values] : overrides) {
    if (std::ranges::count(names, name) == 0)
      throw InputError("--set {}: there is no such parameter{}", name, did_you_mean(name, names));
  }
}

}  // namespace

Survey survey_for(const Options& options) {
  const PeakModel model = model_for(options);
  show_progress("looking for devices");
  Survey survey = survey_machine(options.backends, options.run.device, model,
                                 std::max(options.run.timeout, Seconds(10)));
  for (const Absence& absence : survey.absent)
    complain("warning", fmt::format("{} is not available: {}", api_title(absence.backend->name),
                                    absence.reason));
  if (survey.devices.empty()) throw Error("no API offers a device, so nothing can run");
  return survey;
}

std::vector<Workload> workloads_for(const Options& options) {
  std::vector<Workload> workloads =
      options.files.empty() ? built_in_workloads() : std::vector<Workload>{};
  for (const Path& file : options.files) {
    Workload workload = open_workload(file);
    if (const auto twin = std::ranges::find(workloads, workload.name, &Workload::name);
        twin != workloads.end()) {
      throw InputError("{} and {} are both named '{}'; give one a name of its own",
                       twin->file.string(), file.string(), workload.name);
    }
    // The first assumption is the value of the one parameter.
    if (!workload.assumptions.empty() && options.overrides.contains(workload.params.front().name))
      workload.assumptions.erase(workload.assumptions.begin());
    workloads.push_back(std::move(workload));
  }
  require_known_parameters(workloads, options.overrides);
  for (const Workload& workload : workloads) {
    if (workload.reference != nullptr) continue;
    for (const Point& point : points_of(workload, options.overrides, options.quick, {}))
      resolve(workload, params_at(workload, point, {}));
  }
  return workloads;
}

std::string format_for(const Options& options, const std::vector<std::string>& formats) {
  if (!options.format.empty()) return options.format;
  const auto named = std::ranges::find_if(
      formats, [&](const std::string& format) { return options.out.extension() == "." + format; });
  return named == formats.end() ? "table" : *named;
}

int run_cli(std::span<const std::string> arguments, std::span<const Backend> backends) {
  static const std::map<std::string, int (*)(const Options&)> commands = {
      {"run", run_command},       {"devices", devices_command}, {"doctor", doctor_command},
      {"port", port_command},     {"init", init_command},       {"emit", emit_command},
      {"report", report_command}, {"diff", diff_command}};
  int status = 0;
  try {
    const auto options = parse_options(arguments, backends);
    if (!options) return 0;
    if (!options->out.empty()) require_writable(options->out);
    status = commands.at(options->command)(*options);
  } catch (const InputError& error) {
    complain("error", error.what());
    status = 2;
  } catch (const std::exception& error) {
    complain("error", error.what());
    status = 1;
  }
  show_progress("");
  return interrupting_signal() == 0 ? status : 128 + interrupting_signal();
}

}  // namespace cc
