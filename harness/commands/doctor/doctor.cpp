#include "harness/commands/doctor/doctor.hpp"

#include <fmt/core.h>

#include "harness/results/json.hpp"

namespace cc {

Examination examine(const Isolation& isolation, const PhysicalDevice& device,
                    const Backend& backend, const RunOptions& options) {
  std::vector<Finding> findings;
  for (std::size_t test = 0; test < self_tests().size(); ++test) {
    IsolatedTask task(isolation, RunSelfTest{.backend = &backend,
                                             .device = *device.info_for(backend.name()),
                                             .options = options.device,
                                             .test = test});
    const Outcome outcome = task.wait(options.timeout, [&](const Message& message) {
      findings.push_back(std::get<Finding>(message));
    });
    if (!outcome.failure.empty())
      findings.push_back({.test = self_tests()[test].name,
                          .status = Finding::Status::failed,
                          .verdict = outcome.failure});
  }
  return {.device = &device, .backend = &backend, .findings = findings};
}

Document doctor_document(const std::vector<Examination>& examinations) {
  Document document;
  for (const auto& [device, backend, findings] : examinations) {
    document.heading(fmt::format("{} on {}: {}", backend->api.title, device->id, device->name));
    for (const Finding& finding : findings) {
      document.text(
          fmt::format("[{}] {}: {}", name_of(finding.status), finding.test, finding.verdict));
      document.table({.header = finding.columns, .lines = finding.table});
    }
  }
  return document;
}

std::string doctor_json(const std::vector<Examination>& examinations) {
  Json list = Json::array();
  for (const auto& [device, backend, findings] : examinations) {
    Json& entry = list.emplace_back(Json{{"device", device->id},
                                         {"device_name", device->name},
                                         {"api", backend->name()},
                                         {"driver", device->info_for(backend->name())->driver},
                                         {"findings", Json::array()}});
    for (const Finding& finding : findings)
      entry["findings"].push_back({{"test", finding.test},
                                   {"status", name_of(finding.status)},
                                   {"verdict", finding.verdict},
                                   {"figures", finding.figures},
                                   {"columns", finding.columns},
                                   {"table", finding.table}});
  }
  return dump({{"examinations", list}}, 2) + "\n";
}

}  // namespace cc
