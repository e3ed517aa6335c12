#include "harness/measure/survey.hpp"

#include <fmt/format.h>

#include <deque>

#include "backends/nvml.hpp"
#include "harness/measure/errand.hpp"
#include "harness/peak/host_cpu.hpp"
#include "harness/results/json.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace cc {
namespace {

void send_all(const std::vector<DeviceInfo>& infos, const SendLine& send) {
  for (const DeviceInfo& info : infos) send(dump(info));
}

void receive(const Outcome& outcome, std::vector<DeviceInfo>& infos) {
  for (const std::string& line : outcome.lines) infos.push_back(Json::parse(line));
}

}  // namespace

Survey survey_machine(const std::vector<const Backend*>& backends, const DeviceOptions& options,
                      const PeakModel& model, Seconds timeout) {
  std::deque<Errand> errands;
  for (const Backend* backend : backends)
    errands.emplace_back(
        [&](const SendLine& send) { send_all(backend->enumerate(options), send); });
  Errand monitoring([](const SendLine& send) {
    if (const auto cpu = describe_host_cpu()) send_all({*cpu}, send);
    send_all(enumerate_nvml(), send);
  });
  Survey survey;
  std::vector<DeviceInfo> infos;
  for (std::size_t i = 0; i < backends.size(); ++i) {
    const Outcome outcome = errands[i].wait(timeout);
    receive(outcome, infos);
    if (!outcome.failure.empty())
      survey.absent.push_back(
          {.backend = backends[i], .reason = outcome.failure, .crashed = outcome.crashed});
  }
  std::vector<DeviceInfo> monitors;
  receive(monitoring.wait(timeout), monitors);
  survey.devices = pair_devices(infos, monitors);
  for (PhysicalDevice& device : survey.devices) model.describe(device);
  return survey;
}

std::vector<const PhysicalDevice*> select_devices(const std::vector<PhysicalDevice>& devices,
                                                  const std::string& choice) {
  const bool is_id = std::ranges::count(devices, choice, &PhysicalDevice::id) != 0;
  const auto named = [&](const auto& thing) {
    return lower_case(thing.name).find(lower_case(choice)) != std::string::npos;
  };
  std::vector<const PhysicalDevice*> chosen;
  std::vector<std::string> known;
  for (const PhysicalDevice& device : devices) {
    known.push_back(fmt::format("{} ({})", device.id, device.name));
    bool wanted = is_id
                      ? device.id == choice
                      : choice == "all" || named(device) || std::ranges::any_of(device.apis, named);
    if (choice.empty()) wanted = !device.is_cpu || devices.size() == 1;
    if (wanted) chosen.push_back(&device);
  }
  if (chosen.empty() && !devices.empty())
    throw InputError("--device={} matches none of {}", choice, fmt::join(known, ", "));
  return chosen;
}

}  // namespace cc
