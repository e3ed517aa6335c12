#include "harness/peak/physical_device.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <regex>

#include "support/text.hpp"

namespace cc {
namespace {

std::string vendor_name(std::uint32_t id) {
  static const std::map<std::uint32_t, std::string> names = {{vendor::amd, "AMD"},
                                                             {vendor::apple, "Apple"},
                                                             {vendor::arm, "Arm"},
                                                             {vendor::intel, "Intel"},
                                                             {vendor::nvidia, "NVIDIA"}};
  return names.contains(id) ? names.at(id) : "unknown";
}

/// Without what drivers add: "Mesa ", "(RADV NAVI31)", "(R)", "/PCIe/SSE2".
std::string bare_name(const DeviceInfo& info) {
  static const std::regex extras(R"(^mesa |\([^)]*\)|/.*|[^a-z0-9(/]+)");
  return std::regex_replace(lower_case(info.name), extras, "");
}

struct Evidence {
  const char* name;
  std::string (*key)(const DeviceInfo&);
};

/// Strongest first. Some drivers derive different UUIDs for one card, so a mismatch there is no
/// proof; a different PCI address is.
constexpr std::array<Evidence, 4> evidence = {{
    {.name = "UUID",
     .key =
         [](const DeviceInfo& info) {
           return info.uuid.find_first_not_of('0') == std::string::npos ? "" : info.uuid;
         }},
    {.name = "PCI address", .key = [](const DeviceInfo& info) { return info.pci_address; }},
    {.name = "name", .key = bare_name},
    {.name = "vendor",
     .key =
         [](const DeviceInfo& info) {
           return info.vendor_id == 0 ? "" : std::to_string(info.vendor_id);
         }},
}};

bool any_pair(const PhysicalDevice& a, const PhysicalDevice& b, const auto& holds) {
  return std::ranges::any_of(a.apis, [&](const DeviceInfo& first) {
    return std::ranges::any_of(b.apis,
                               [&](const DeviceInfo& second) { return holds(first, second); });
  });
}

bool conflict(const DeviceInfo& a, const DeviceInfo& b) {
  return a.api == b.api ||
         (!a.pci_address.empty() && !b.pci_address.empty() && a.pci_address != b.pci_address);
}

/// Merges two devices that share a key, unless two devices of one API have that key.
bool merge_one(std::vector<PhysicalDevice>& devices, const Evidence& kind) {
  const auto same = [&](const DeviceInfo& a, const DeviceInfo& b) {
    return !kind.key(a).empty() && kind.key(a) == kind.key(b);
  };
  const auto candidates = [&](const PhysicalDevice& device, const PhysicalDevice& like) {
    return std::ranges::count_if(devices, [&](const PhysicalDevice& other) {
      return any_pair(device, other, same) && !any_pair(device, other, conflict) &&
             any_pair(other, like, conflict);
    });
  };
  for (auto first = devices.begin(); first != devices.end(); ++first) {
    for (auto second = first + 1; second != devices.end(); ++second) {
      if (!any_pair(*first, *second, same) || any_pair(*first, *second, conflict) ||
          candidates(*first, *second) != 1 || candidates(*second, *first) != 1)
        continue;
      first->apis.insert(first->apis.end(), second->apis.begin(), second->apis.end());
      first->paired_by = kind.name;
      devices.erase(second);
      return true;
    }
  }
  return false;
}

std::vector<PhysicalDevice> pair_gpus(const std::vector<DeviceInfo>& infos,
                                      const std::vector<DeviceInfo>& monitors) {
  std::vector<PhysicalDevice> devices;
  for (const DeviceInfo& info : infos) {
    if (!info.is_cpu)
      devices.push_back({.name = info.name, .vendor = vendor_name(info.vendor_id), .apis = {info}});
  }
  for (const Evidence& kind : evidence) {
    while (merge_one(devices, kind)) {
    }
  }
  for (std::size_t i = 0; i < devices.size(); ++i) {
    PhysicalDevice& device = devices[i];
    device.id = fmt::format("gpu{}", i);
    for (const DeviceInfo& monitor : monitors) {
      if (!monitor.uuid.empty() &&
          std::ranges::count(device.apis, monitor.uuid, &DeviceInfo::uuid) != 0)
        device.monitor = monitor;
    }
  }
  return devices;
}

}  // namespace

const DeviceInfo* PhysicalDevice::info_for(const std::string& api) const {
  const auto found = std::ranges::find(apis, api, &DeviceInfo::api);
  return found == apis.end() ? nullptr : &*found;
}

std::optional<double> PhysicalDevice::figure(const std::string& name) const {
  return peak.contains(name) ? std::optional(peak.at(name).value) : std::nullopt;
}

std::vector<PhysicalDevice> pair_devices(const std::vector<DeviceInfo>& infos,
                                         const std::vector<DeviceInfo>& monitors) {
  std::vector<PhysicalDevice> devices = pair_gpus(infos, monitors);
  PhysicalDevice cpu{
      .id = "cpu", .name = "CPU", .vendor = "unknown", .is_cpu = true, .paired_by = "host CPU"};
  for (const DeviceInfo& info : infos) {
    if (info.is_cpu && cpu.info_for(info.api) == nullptr) cpu.apis.push_back(info);
  }
  if (const auto host = std::ranges::find_if(monitors, &DeviceInfo::is_cpu);
      host != monitors.end()) {
    cpu.monitor = *host;
    cpu.name = host->name;
    cpu.vendor = vendor_name(host->vendor_id);
  }
  if (!cpu.apis.empty()) devices.push_back(cpu);
  return devices;
}

}  // namespace cc
