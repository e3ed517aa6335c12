#include "harness/cli/context.hpp"

#include <fmt/format.h>

#include "harness/job/job.hpp"
#include "harness/job/resolve.hpp"
#include "support/error.hpp"
#include "support/os/platform.hpp"
#include "support/text.hpp"

namespace cc {
namespace {

PeakModel model_for(const Options& options) {
  const Path file =
      options.peaks.empty() ? user_folder(UserFolder::config) / "peaks.toml" : options.peaks;
  return options.peaks.empty() && !is_file(file)
             ? PeakModel()
             : PeakModel(read_text(file), file.generic_string());
}

void require_known_parameters(const std::vector<Workload>& workloads, const Overrides& overrides) {
  std::vector<std::string> names;
  for (const Workload& workload : workloads) {
    for (const Param& param : workload.params) add_once(names, param.name);
    for (const Tunable& tunable : workload.tune) add_once(names, tunable.name);
  }
  for (const auto& [name, values] : overrides) {
    if (std::ranges::count(names, name) != 0) continue;
    std::string hint = did_you_mean(name, names);
    if (hint.empty() && workloads.size() == 1 && !names.empty())
      hint = fmt::format("; {} has {}", workloads.front().name, fmt::join(names, ", "));
    throw InputError("--set {}: there is no such parameter{}", name, hint);
  }
}

std::vector<Workload> open_files(Context& context) {
  const Options& options = context.options;
  const Catalog catalog = context.isolation.catalog;
  std::vector<Workload> workloads;
  for (const Registration& registered : options.files.empty() ? catalog : Catalog{})
    workloads.push_back(open_workload(registered, context.shaders, options.shader));
  for (const Path& file : options.files) workloads.push_back(context.open(file, options.shader));
  if (workloads.empty()) throw InputError("no workload is registered, and no file was given");
  const auto file_of = [&](auto workload) {
    return options.files.empty() ? workload->file
                                 : options.files.begin()[workload - workloads.begin()];
  };
  for (auto workload = workloads.begin(); workload != workloads.end(); ++workload) {
    if (const auto twin = std::ranges::find(workloads, workload->name, &Workload::name);
        twin != workload)
      throw InputError("{} and {} are both named '{}'; give one a name of its own",
                       file_of(twin).generic_string(), file_of(workload).generic_string(),
                       workload->name);
  }
  return workloads;
}

}  // namespace

DeviceInventory Context::inventory() {
  DeviceInventory inventory = optional_inventory();
  if (inventory.devices.empty())
    throw Error(
        "no API offers a device, so nothing can run; 'compare devices' says which drivers are "
        "missing");
  return inventory;
}

DeviceInventory Context::optional_inventory() {
  // Drivers crash, or drop out, when they cannot write what they compile.
  const Path cache = user_folder(UserFolder::cache).parent_path();
  if (const std::string reason = why_unusable(cache, std::uintmax_t{64} << 20U); !reason.empty()) {
    terminal.complain(
        "warning",
        fmt::format("the cache folder {} cannot be used ({}), so drivers "
                    "get a temporary one; {} names another",
                    cache.generic_string(), reason,
                    for_this_system({.posix = "XDG_CACHE_HOME", .windows = "LOCALAPPDATA"})));
    options.run.device.caches.folder = spare_cache.emplace().path();
  }
  const PeakModel model = model_for(options);
  terminal.show_progress("looking for devices");
  DeviceInventory inventory =
      take_inventory(isolation, options.backends, options.run.device, model, options.pairing,
                     std::max(options.run.timeout, Seconds(10)));
  for (const Absence& absence : inventory.absent)
    terminal.complain("warning", fmt::format("{} is not available: {}", absence.backend->api.title,
                                             absence.reason));
  if (inventory.devices.empty()) return inventory;
  const std::vector<const PhysicalDevice*> chosen =
      select_devices(inventory.devices, options.device);
  for (const std::string& api : options.apis) {
    if (std::ranges::any_of(chosen, [&](const auto* device) { return device->info_for(api); }))
      continue;
    terminal.complain("error", fmt::format("--api asks for {}, and no chosen device has it; "
                                           "'compare devices' lists each device's APIs",
                                           api));
    lacks_named_api = true;
  }
  for (const PhysicalDevice* device : chosen) {
    for (const auto& [backend, hint] : missing_apis(inventory.devices, *device, options.backends))
      terminal.complain("warning", fmt::format("{} ({}) has no {}: {}", device->id, device->name,
                                               backend->api.title, hint));
  }
  return inventory;
}

std::vector<Workload> with_hashes(std::vector<Workload> workloads) {
  for (Workload& workload : workloads) workload.hash = hash_workload(workload);
  return workloads;
}

Workload Context::open(const Path& file, const ShaderOptions& given) {
  const auto earlier = guesses.find(file.filename());
  Workload workload =
      open_workload(file, shaders, given, isolation.catalog,
                    {.searches = searches_for_guesses,
                     .earlier = earlier == guesses.end() ? nullptr : &earlier->second});
  if (workload.growth) guesses[file.filename()] = workload;
  return workload;
}

std::vector<Workload> Context::workloads() { return validated(open_files(*this)); }

std::vector<Workload> Context::validated(std::vector<Workload> workloads) {
  for (Workload& workload : workloads) {
    // The first assumption is the value of the one parameter.
    if (!workload.assumptions.empty() && options.overrides.contains(workload.params.front().name)) {
      workload.assumptions.erase(workload.assumptions.begin());
      workload.evidence.settled_lines.clear();
    }
    workload.set_as_float = options.set_as_float;
  }
  require_known_parameters(workloads, options.overrides);
  for (const Workload& workload : workloads) {
    if (is_built_in(workload.file)) continue;
    for (const Point& point : points_of(workload, options.overrides, options.quick, {}))
      resolve(workload, params_at(workload, point, {}), shaders);
  }
  return workloads;
}

void Context::approve_out(OutputKind kind) const {
  if (!options.out.empty()) outputs.approve({.file = options.out, .kind = kind});
}

void Context::deliver(OutputKind kind, std::string_view bytes) const {
  options.out.empty() ? terminal.print(bytes)
                      : outputs.write({.file = options.out, .kind = kind}, bytes);
  has_delivered = true;
}

std::string Context::format(const std::vector<std::string>& formats) const {
  if (!options.format.empty()) return options.format;
  const auto named = std::ranges::find_if(
      formats, [&](const std::string& format) { return options.out.extension() == "." + format; });
  return named == formats.end() ? "table" : *named;
}

void Context::warn_of_misleading_name(const std::string& format) const {
  const bool is_text = format == "table" || format == "console";
  const std::string extension = lower_case(options.out.extension().string());
  if (extension.empty() || extension == (is_text ? ".txt" : "." + format) ||
      (is_text && extension == ".log"))
    return;
  std::string name = is_text ? "plain text" : format;
  if (!is_text)
    std::ranges::transform(name, name.begin(),
                           [](unsigned char letter) { return std::toupper(letter); });
  terminal.complain(
      "warning",
      fmt::format("{} is written as {}, in spite of its name; see --help for the other formats",
                  options.out.generic_string(), format == "md" ? "Markdown" : name));
}

}  // namespace cc
