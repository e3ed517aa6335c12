// The commands that describe or study devices.

#include "harness/cli/commands.hpp"
#include "harness/cli/terminal.hpp"
#include "harness/report/console.hpp"
#include "harness/report/phrases.hpp"
#include "harness/results/json.hpp"
#include "harness/study/doctor.hpp"
#include "harness/study/port.hpp"
#include "support/error.hpp"
#include "support/platform.hpp"

namespace cc {

int devices_command(const Options& options) {
  const Survey survey = survey_for(options);
  Document document;
  Json json = {{"devices", Json::array()}, {"unavailable", Json::object()}};
  for (const PhysicalDevice* device :
       select_devices(survey.devices, options.device.empty() ? "all" : options.device)) {
    add_device_details(document, *device);
    json["devices"].push_back(*device);
  }
  for (const Absence& absence : survey.absent)
    json["unavailable"][absence.backend->name] = absence.reason;
  options.format == "json" ? print(dump(json, 2) + "\n") : print(document);
  return 0;
}

int doctor_command(const Options& options) {
  const Survey survey = survey_for(options);
  Document document;
  Json json = Json::array();
  bool finished = true;
  for (const PhysicalDevice* device : select_devices(survey.devices, options.device)) {
    for (const Case& which : cases_for(*device, options.backends, {})) {
      show_progress("examining " + api_title(which.backend->name) + " on " + device->id);
      const std::vector<Finding> findings =
          examine(*which.backend, *device->info_for(which.backend->name), options.run);
      finished = finished && std::ranges::count(findings, "failed", &Finding::status) == 0;
      document.heading(
          fmt::format("{} on {}: {}", api_title(which.backend->name), device->id, device->name));
      add_findings(document, findings);
      json.push_back({{"device", device->id},
                      {"device_name", device->name},
                      {"api", which.backend->name},
                      {"driver", device->info_for(which.backend->name)->driver},
                      {"findings", findings}});
    }
  }
  options.format == "json" ? print(dump({{"examinations", json}}, 2) + "\n") : print(document);
  return finished ? 0 : 1;
}

int port_command(const Options& options) {
  const Workload workload = workloads_for(options).front();
  const Survey survey = survey_for(options);
  const PhysicalDevice& device = *select_devices(survey.devices, options.device).front();
  catch_interrupts();
  const PortStudy study = study_port({.workload = &workload,
                                      .device = &device,
                                      .backends = options.backends,
                                      .overrides = options.overrides,
                                      .quick = options.quick},
                                     options.run, progress_listener());
  const std::string format = format_for(options, {"md", "json"});
  const Document document = port_document(study);
  if (format == "table" || !options.out.empty()) print(document);
  if (format != "table")
    deliver(options.out, format == "md" ? document.to_markdown() : port_json(study));
  if (format == "table" && !options.out.empty())
    write_file(options.out, document.to_terminal(false));
  return std::ranges::any_of(study.main, &Row::ok) &&
                 std::ranges::none_of(study.main, &Row::is_fault)
             ? 0
             : 1;
}

}  // namespace cc
