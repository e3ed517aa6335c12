#include "harness/peak/pairing.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <functional>
#include <regex>

#include "support/error.hpp"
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
/// proof; a different PCI address or LUID is.
constexpr std::array<Evidence, 5> evidence = {{
    {.name = "UUID",
     .key =
         [](const DeviceInfo& info) {
           return info.uuid.find_first_not_of('0') == std::string::npos ? "" : info.uuid;
         }},
    {.name = "LUID", .key = [](const DeviceInfo& info) { return info.luid; }},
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

bool are_apart(const DeviceInfo& a, const DeviceInfo& b) {
  if (!a.pci_address.empty() && !b.pci_address.empty()) return a.pci_address != b.pci_address;
  // A virtual display, as of a remote desktop, gives a card a second LUID.
  return !a.luid.empty() && !b.luid.empty() && a.luid != b.luid &&
         (a.uuid.empty() || a.uuid != b.uuid);
}

bool conflict(const DeviceInfo& a, const DeviceInfo& b) {
  return a.api == b.api || are_apart(a, b);
}

/// Whether they are one API's two drivers for one card. A driver may list parts of a card as
/// devices, which have its address and UUIDs of their own.
bool are_alternatives(const DeviceInfo& a, const DeviceInfo& b) {
  if (a.api != b.api || are_apart(a, b)) return false;
  // Microsoft's OpenCL gives neither an address nor an ID.
  if (a.is_over_direct3d() != b.is_over_direct3d() && bare_name(a) == bare_name(b)) return true;
  const bool same_address = (!a.pci_address.empty() && a.pci_address == b.pci_address) ||
                            (!a.luid.empty() && a.luid == b.luid);
  const bool same_uuid = !a.uuid.empty() && a.uuid == b.uuid;
  return a.driver == b.driver ? same_address && a.uuid == b.uuid : same_address || same_uuid;
}

void add_driver(PhysicalDevice& device, const DeviceInfo& info) {
  (device.info_for(info.api) == nullptr ? device.apis : device.other_drivers).push_back(info);
}

void absorb(PhysicalDevice& device, const PhysicalDevice& other, const char* reason) {
  for (const auto* infos : {&other.apis, &other.other_drivers}) {
    for (const DeviceInfo& info : *infos) add_driver(device, info);
  }
  device.paired_by = reason;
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
      absorb(*first, *second, kind.name);
      devices.erase(second);
      return true;
    }
  }
  return false;
}

std::vector<PhysicalDevice> pair_gpus(std::vector<DeviceInfo> infos) {
  // They come last, so that two cards of one name are told apart by their makers' drivers.
  std::ranges::stable_partition(infos, std::not_fn(&DeviceInfo::is_over_direct3d));
  std::vector<PhysicalDevice> devices;
  for (const DeviceInfo& info : infos) {
    if (info.is_cpu) continue;
    const auto card = std::ranges::find_if(devices, [&](const PhysicalDevice& device) {
      return are_alternatives(device.apis.front(), info);
    });
    if (card != devices.end()) {
      add_driver(*card, info);
    } else {
      devices.push_back({.name = info.name, .vendor = vendor_name(info.vendor_id), .apis = {info}});
    }
  }
  for (const Evidence& kind : evidence) {
    while (merge_one(devices, kind)) {
    }
  }
  for (std::size_t i = 0; i < devices.size(); ++i) devices[i].id = fmt::format("gpu{}", i);
  return devices;
}

void join_as_told(std::vector<PhysicalDevice>& gpus, const std::vector<std::string>& ids) {
  const auto find = [&](const std::string& id) {
    const auto found = std::ranges::find(gpus, id, &PhysicalDevice::id);
    if (found != gpus.end()) return found;
    std::vector<std::string> known;
    std::ranges::transform(gpus, std::back_inserter(known), &PhysicalDevice::id);
    throw InputError(
        "--pair={}: there is no GPU '{}'; {}", fmt::join(ids, ","), id,
        known.empty() ? "none was found" : fmt::format("there is {}", fmt::join(known, ", ")));
  };
  for (const std::string& id : std::span(ids).subspan(1)) {
    const auto first = find(ids.front());
    const auto other = find(id);
    if (any_pair(*first, *other, are_apart))
      throw InputError(
          "--pair={}: {} and {} have different PCI addresses or LUIDs, so they are two cards",
          fmt::join(ids, ","), first->id, id);
    absorb(*first, *other, "--pair");
    gpus.erase(other);
  }
}

void attach_monitor(PhysicalDevice& device, const std::vector<DeviceInfo>& monitors) {
  for (const DeviceInfo& monitor : monitors) {
    for (const auto key : {&DeviceInfo::uuid, &DeviceInfo::luid, &DeviceInfo::pci_address}) {
      if (!(monitor.*key).empty() && std::ranges::count(device.apis, monitor.*key, key) != 0)
        device.monitor = monitor;
    }
  }
}

bool is_named(const DeviceInfo& info, const std::string& text) {
  return lower_case(info.driver).find(lower_case(text)) != std::string::npos;
}

/// Unless one is named, the loader's order decides; but a maker's OpenCL comes before Mesa's, and a
/// maker's driver before Microsoft's layers over Direct3D 12.
void choose_drivers(PhysicalDevice& device, const std::vector<std::string>& names) {
  const auto rank = [&](const DeviceInfo& info) {
    return std::pair(
        std::ranges::find_if(names, [&](const std::string& name) { return is_named(info, name); }),
        info.is_rusticl() || info.driver.starts_with("Clover") || info.is_over_direct3d());
  };
  for (DeviceInfo& other : device.other_drivers) {
    DeviceInfo& chosen = *std::ranges::find(device.apis, other.api, &DeviceInfo::api);
    if (rank(other) < rank(chosen)) std::swap(other, chosen);
  }
}

void require_known_drivers(const std::vector<DeviceInfo>& infos,
                           const std::vector<std::string>& names) {
  std::vector<std::string> known;
  for (const DeviceInfo& info : infos) add_once(known, "'" + info.driver + "'");
  for (const std::string& name : names) {
    if (std::ranges::none_of(infos, [&](const DeviceInfo& info) { return is_named(info, name); }))
      throw InputError("--driver={} matches none of {}", name, fmt::join(known, ", "));
  }
}

}  // namespace

bool could_be_one(const PhysicalDevice& a, const PhysicalDevice& b) {
  return !any_pair(a, b, conflict) &&
         (a.vendor == b.vendor || a.vendor == "unknown" || b.vendor == "unknown");
}

std::vector<PhysicalDevice> pair_devices(const std::vector<DeviceInfo>& infos,
                                         const std::vector<DeviceInfo>& monitors,
                                         const PairingChoices& choices) {
  require_known_drivers(infos, choices.drivers);
  std::vector<PhysicalDevice> devices = pair_gpus(infos);
  for (const auto& ids : choices.pairs) join_as_told(devices, ids);
  for (PhysicalDevice& device : devices) attach_monitor(device, monitors);
  PhysicalDevice cpu{.id = host_cpu_id,
                     .name = "CPU",
                     .vendor = "unknown",
                     .is_cpu = true,
                     .paired_by = "host CPU"};
  for (const DeviceInfo& info : infos) {
    if (info.is_cpu) add_driver(cpu, info);
  }
  if (const auto host = std::ranges::find_if(monitors, &DeviceInfo::is_cpu);
      host != monitors.end()) {
    cpu.monitor = *host;
    cpu.name = host->name;
    cpu.vendor = vendor_name(host->vendor_id);
  }
  if (!cpu.apis.empty()) devices.push_back(cpu);
  for (PhysicalDevice& device : devices) choose_drivers(device, choices.drivers);
  return devices;
}

}  // namespace cc
