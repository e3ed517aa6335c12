// The commands that describe or study devices.

#include "harness/cli/commands.hpp"
#include "harness/report/console.hpp"
#include "harness/report/html.hpp"
#include "harness/results/json.hpp"
#include "harness/study/doctor.hpp"
#include "harness/study/port_report.hpp"

namespace cc {
namespace {

std::string port_page(const PortStudy& study, const Document& document) {
  std::vector<Results> all = {
      {.tool_version = COMPARE_VERSION, .devices = {*study.device}, .rows = study.main}};
  for (const Rows& rows : study.sweep) {
    // A sweep of the user's own includes the main point.
    if (!rows.empty() && !study.main.empty() &&
        rows.front().requested != study.main.front().requested)
      std::ranges::copy(rows, std::back_inserter(all.front().rows));
  }
  return html_report(make_report(all, {}), document);
}

}  // namespace

int devices_command(Context& context) {
  const Options& options = context.options;
  const DeviceInventory inventory = context.inventory();
  Document document;
  Json json = {{"devices", Json::array()}, {"unavailable", Json::object()}};
  for (const PhysicalDevice* device :
       select_devices(inventory.devices, options.device.empty() ? "all" : options.device)) {
    add_device_details(document, *device);
    Json& entry = json["devices"].emplace_back(*device);
    for (const auto& [backend, hint] : missing_apis(inventory.devices, *device, options.backends))
      entry["missing"][backend->name()] = hint;
  }
  for (const Absence& absence : inventory.absent)
    json["unavailable"][absence.backend->name()] = absence.reason;
  options.format == "json" ? context.terminal.print(dump(json, 2) + "\n")
                           : context.terminal.print(document);
  return 0;
}

int doctor_command(Context& context) {
  const Options& options = context.options;
  const DeviceInventory inventory = context.inventory();
  std::vector<Examination> examinations;
  bool finished = true;
  for (const PhysicalDevice* device : select_devices(inventory.devices, options.device)) {
    for (const Case& which : cases_for(*device, options.backends, {})) {
      context.terminal.show_progress("examining " + which.backend->api.title + " on " + device->id);
      examinations.push_back(examine(context.isolation, *device, *which.backend, options.run));
      finished = finished && std::ranges::count(examinations.back().findings,
                                                Finding::Status::failed, &Finding::status) == 0;
    }
  }
  options.format == "json" ? context.terminal.print(doctor_json(examinations))
                           : context.terminal.print(doctor_document(examinations));
  return finished ? 0 : 1;
}

int port_command(Context& context) {
  const Options& options = context.options;
  const Workload workload = context.workloads().front();
  const DeviceInventory inventory = context.inventory();
  const PhysicalDevice& device = *select_devices(inventory.devices, options.device).front();
  const std::string format = context.format({"md", "json", "html"});
  const OutputKind kind = format == "json" ? OutputKind::port_json : report_kind(format);
  context.approve_out(kind);
  context.catch_interrupts();
  const PortStudy study = study_port(context.isolation,
                                     {.workload = &workload,
                                      .device = &device,
                                      .backends = options.backends,
                                      .overrides = options.overrides,
                                      .quick = options.quick,
                                      .options = options.run},
                                     context.shaders, context.terminal.progress_listener());
  context.warn_of_misleading_name(format);
  const PortFindings findings = port_findings(study);
  const Document document = port_document(study, findings);
  if (format == "table" || !options.out.empty()) context.terminal.print(document);
  if (format == "md") context.deliver(kind, document.to_markdown());
  if (format == "json") context.deliver(kind, port_json(study, findings));
  if (format == "html") context.deliver(kind, port_page(study, document));
  if (format == "table" && !options.out.empty()) context.deliver(kind, document.to_terminal(false));
  return std::ranges::any_of(study.main, &Row::ok) &&
                 std::ranges::none_of(study.main, &Row::is_fault)
             ? 0
             : 1;
}

}  // namespace cc
