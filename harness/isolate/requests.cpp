// A worker's request as JSON. Each workload and device stands once, and trials cite their places.

#include "harness/isolate/protocol.hpp"
#include "harness/job/variants.hpp"
#include "harness/results/json.hpp"
#include "support/text.hpp"

namespace cc {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Settings, values)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Growth, param, first, factor)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Point, requested, quick, in_sweep)

namespace {

/// A name on disk need not be UTF-8, as a JSON string must.
Json exact(const std::string& text) { return std::vector<unsigned char>(text.begin(), text.end()); }

Json exact(const Path& path) { return exact(path.generic_string()); }

std::string exact_text(const Json& json) {
  const auto bytes = json.get<std::vector<unsigned char>>();
  return {bytes.begin(), bytes.end()};
}

Json shader_options_json(const ShaderOptions& options) {
  Json json = {{"defines", Json::object()},
               {"include_dirs", Json::array()},
               {"links", Json::array()},
               {"entry", exact(options.entry)}};
  for (const auto& [name, text] : options.defines) json["defines"][name] = exact(text);
  for (const Path& folder : options.include_dirs) json["include_dirs"].push_back(exact(folder));
  for (const Path& file : options.links) json["links"].push_back(exact(file));
  return json;
}

ShaderOptions read_shader_options(const Json& json) {
  ShaderOptions options{.entry = exact_text(json.at("entry"))};
  for (const auto& define : json.at("defines").items())
    options.defines[define.key()] = exact_text(define.value());
  for (const Json& folder : json.at("include_dirs"))
    options.include_dirs.emplace_back(exact_text(folder));
  for (const Json& file : json.at("links")) options.links.emplace_back(exact_text(file));
  return options;
}

Json options_json(const DeviceOptions& options) {
  return {{"settings", options.settings},
          {"cache_folder", exact(options.caches.folder)},
          {"caches_disabled", options.caches.disabled},
          {"window", options.window},
          {"robust", options.robust},
          {"validate", options.validate},
          {"lists_code", options.lists_code}};
}

DeviceOptions read_options(const Json& json) {
  return {.settings = json.at("settings"),
          .caches = {.folder = exact_text(json.at("cache_folder")),
                     .disabled = json.at("caches_disabled")},
          .window = json.at("window"),
          .robust = json.at("robust"),
          .validate = json.at("validate"),
          .lists_code = json.at("lists_code")};
}

class RequestWriter {
public:
  explicit RequestWriter(Catalog catalog) : catalog_(catalog) {}

  std::string write(const Request& request) {
    Json json = std::visit([&](const auto& kind) { return body(kind); }, request);
    for (const Workload* workload : workloads_) {
      json["workloads"].push_back({{"file", exact(workload->file)},
                                   {"text", workload->text},
                                   {"hash", workload->hash},
                                   {"variant", exact(workload->variant.name)},
                                   {"shader", exact(workload->variant.shader)},
                                   {"passes", workload->variant.passes},
                                   {"given", shader_options_json(workload->given)},
                                   {"known_findings", workload->evidence.findings},
                                   {"settled_lines", workload->evidence.settled_lines},
                                   {"set_as_real", workload->set_as_float}});
      if (workload->registration != nullptr)
        json["workloads"].back()["registered"] = workload->registration - catalog_.data();
      if (workload->growth) json["workloads"].back()["growth"] = *workload->growth;
    }
    for (const PhysicalDevice* device : devices_) {
      Json& entry = json["devices"].emplace_back(*device);
      if (device->monitor) entry["monitor"] = *device->monitor;
    }
    return dump(json);
  }

private:
  template <typename Value>
  static std::ptrdiff_t place_in(std::vector<const Value*>& list, const Value* value) {
    add_once(list, value);
    return std::ranges::find(list, value) - list.begin();
  }

  Json trial_json(const Trial& trial) {
    Json json = {{"workload", place_in(workloads_, trial.workload)},
                 {"device", place_in(devices_, trial.device)},
                 {"point", trial.point},
                 {"cases", Json::array()}};
    for (const Case& which : trial.cases) {
      json["cases"].push_back({{"api", which.backend->name()},
                               {"axes", which.axes},
                               {"failure", which.failure},
                               {"tried", which.tried},
                               {"tuning_time", which.tuning_time.count()}});
      if (which.variant != nullptr)
        json["cases"].back()["variant"] = place_in(workloads_, which.variant);
    }
    return json;
  }

  Json trials_json(const std::vector<Trial>& trials) {
    Json json = Json::array();
    for (const Trial& trial : trials) json.push_back(trial_json(trial));
    return json;
  }

  Json body(const CompileTrials& request) {
    return {{"do", "compile"},
            {"trials", trials_json(request.trials)},
            {"options", options_json(request.options)}};
  }

  static Json body(const ListDevices& request) {
    return {{"do", "list"},
            {"api", request.backend == nullptr ? "" : request.backend->name()},
            {"options", options_json(request.options)}};
  }

  Json body(const RunTrials& request) {
    const RunOptions& run = request.options;
    Json json = {{"do", "run"},
                 {"options", options_json(run.device)},
                 {"tuning", run.tuning},
                 {"exhaustive", run.search.exhaustive},
                 {"brief", run.brief},
                 {"timeout", run.timeout.count()},
                 {"dump", exact(run.dump)},
                 {"previous_outputs", exact(run.previous_outputs)},
                 {"current_outputs", exact(run.current_outputs)},
                 {"energy", run.energy},
                 {"counts_work", run.counts_work},
                 {"time_passes", run.time_passes},
                 {"trials", trials_json(request.trials)}};
    if (run.search.budget) json["budget"] = run.search.budget->count();
    if (run.iterations) json["iterations"] = *run.iterations;
    if (run.samples) json["samples"] = *run.samples;
    if (run.sample_time) json["sample_time"] = run.sample_time->count();
    return json;
  }

  static Json body(const RunSelfTest& request) {
    return {{"do", "test"},
            {"api", request.backend->name()},
            {"device", request.device},
            {"options", options_json(request.options)},
            {"test", request.test}};
  }

  Json body(const ShowOutputs& request) {
    return {{"do", "show"},
            {"trial", trial_json(request.trial)},
            {"options", options_json(request.options)},
            {"titles", request.titles}};
  }

  Json body(const ProfileTrial& request) {
    return {{"do", "profile"},
            {"trial", trial_json(request.trial)},
            {"options", options_json(request.options)},
            {"subgroup_size", request.subgroup_size}};
  }

  Json body(const DiffTrials& request) {
    return {{"do", "diff"},
            {"trials", trials_json(request.trials)},
            {"options", options_json(request.options)},
            {"sides", request.sides}};
  }

  Json body(const SaveStretch& request) {
    return {{"do", "save"},
            {"trial", trial_json(request.trial)},
            {"options", options_json(request.options)},
            {"first", request.commands.first},
            {"count", request.commands.count},
            {"folder", exact(request.folder)}};
  }

  Json body(const CheckTrial& request) {
    return {{"do", "check"}, {"trial", trial_json(request.trial)}};
  }

  Catalog catalog_;
  std::vector<const Workload*> workloads_;
  std::vector<const PhysicalDevice*> devices_;
};

class RequestReader {
public:
  RequestReader(std::span<const Backend> backends, Catalog catalog)
      : backends_(backends), catalog_(catalog) {}

  ReceivedRequest read(const Json& json) {
    for (const Json& entry : json.value("workloads", Json::array())) {
      Workload& workload = received_.workloads.emplace_back(
          parse_workload(entry.at("text"), exact_text(entry.at("file"))));
      workload.hash = entry.at("hash");
      workload.given = read_shader_options(entry.at("given"));
      entry.at("known_findings").get_to(workload.evidence.findings);
      entry.at("settled_lines").get_to(workload.evidence.settled_lines);
      entry.at("set_as_real").get_to(workload.set_as_float);
      if (entry.contains("growth")) workload.growth = entry.at("growth").get<Growth>();
      if (entry.contains("registered"))
        workload.registration = &registration(entry.at("registered"));
      become(workload, {.name = exact_text(entry.at("variant")),
                        .shader = exact_text(entry.at("shader")),
                        .passes = entry.at("passes")});
    }
    for (const Json& entry : json.value("devices", Json::array())) {
      PhysicalDevice& device = received_.devices.emplace_back(entry.get<PhysicalDevice>());
      if (entry.contains("monitor")) device.monitor = entry.at("monitor").get<DeviceInfo>();
    }
    received_.request = body(json);
    return std::move(received_);
  }

private:
  const Registration& registration(std::size_t index) const {
    if (index >= catalog_.size())
      throw Error(
          "main() runs again in each worker, and must register the same workloads each time");
    return catalog_[index];
  }

  const Backend* backend(const Json& json) const {
    return find_backend(backends_, json.at("api").get<std::string>());
  }

  Trial trial(const Json& json) const {
    Trial trial{.workload = &received_.workloads.at(json.at("workload")),
                .point = json.at("point"),
                .device = &received_.devices.at(json.at("device"))};
    for (const Json& which : json.at("cases"))
      trial.cases.push_back({.backend = backend(which),
                             .axes = which.at("axes"),
                             .failure = which.at("failure"),
                             .variant = which.contains("variant")
                                            ? &received_.workloads.at(which.at("variant"))
                                            : nullptr,
                             .tried = which.at("tried"),
                             .tuning_time = Seconds(which.at("tuning_time").get<double>())});
    return trial;
  }

  std::vector<Trial> trials(const Json& json) const {
    std::vector<Trial> all;
    for (const Json& each : json.at("trials")) all.push_back(trial(each));
    return all;
  }

  Request body(const Json& json) const {
    const std::string kind = json.at("do");
    if (kind == "check") return CheckTrial{.trial = trial(json.at("trial"))};
    const DeviceOptions options = read_options(json.at("options"));
    if (kind == "list") return ListDevices{.backend = backend(json), .options = options};
    if (kind == "compile") return CompileTrials{.trials = trials(json), .options = options};
    if (kind == "diff")
      return DiffTrials{.trials = trials(json), .options = options, .sides = json.at("sides")};
    if (kind == "save")
      return SaveStretch{.trial = trial(json.at("trial")),
                         .options = options,
                         .commands = {.first = json.at("first"), .count = json.at("count")},
                         .folder = exact_text(json.at("folder"))};
    if (kind == "profile")
      return ProfileTrial{.trial = trial(json.at("trial")),
                          .options = options,
                          .subgroup_size = json.at("subgroup_size")};
    if (kind == "test")
      return RunSelfTest{.backend = backend(json),
                         .device = json.at("device"),
                         .options = options,
                         .test = json.at("test")};
    if (kind == "show")
      return ShowOutputs{
          .trial = trial(json.at("trial")), .options = options, .titles = json.at("titles")};
    RunTrials request{.trials = trials(json),
                      .options = {.device = options,
                                  .tuning = json.at("tuning"),
                                  .search = {.exhaustive = json.at("exhaustive")},
                                  .brief = json.at("brief"),
                                  .timeout = Seconds(json.at("timeout").get<double>()),
                                  .dump = exact_text(json.at("dump")),
                                  .previous_outputs = exact_text(json.at("previous_outputs")),
                                  .current_outputs = exact_text(json.at("current_outputs")),
                                  .energy = json.at("energy"),
                                  .counts_work = json.at("counts_work"),
                                  .time_passes = json.at("time_passes")}};
    if (json.contains("budget"))
      request.options.search.budget = Seconds(json.at("budget").get<double>());
    if (json.contains("iterations"))
      request.options.iterations = json.at("iterations").get<std::size_t>();
    if (json.contains("samples")) request.options.samples = json.at("samples").get<std::size_t>();
    if (json.contains("sample_time"))
      request.options.sample_time = Seconds(json.at("sample_time").get<double>());
    return request;
  }

  std::span<const Backend> backends_;
  Catalog catalog_;
  ReceivedRequest received_;
};

}  // namespace

std::string serialise(const Request& request, Catalog catalog) {
  return RequestWriter(catalog).write(request);
}

ReceivedRequest read_request(const std::string& line, std::span<const Backend> backends,
                             Catalog catalog) {
  return RequestReader(backends, catalog).read(Json::parse(line));
}

}  // namespace cc
