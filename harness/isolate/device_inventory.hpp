// Finds the machine's devices. Each API is asked in a worker process of its own, so a driver that
// crashes on loading costs only that API.
#pragma once

#include "harness/isolate/isolated_task.hpp"
#include "harness/peak/model.hpp"
#include "harness/peak/pairing.hpp"

namespace cc {

struct Absence {
  const Backend* backend = nullptr;
  std::string reason;
  bool crashed = false;
};

struct DeviceInventory {
  std::vector<PhysicalDevice> devices;
  std::vector<Absence> absent;
};

/// Asks each API for its devices, all at once and each in a process of its own.
DeviceInventory take_inventory(const Isolation& isolation,
                               const std::vector<const Backend*>& backends,
                               const DeviceOptions& options, const PeakModel& model,
                               const PairingChoices& choices, Seconds timeout);

/// For each of those APIs that a GPU lacks, what would bring it.
std::map<const Backend*, std::string> missing_apis(const std::vector<PhysicalDevice>& devices,
                                                   const PhysicalDevice& device,
                                                   const std::vector<const Backend*>& backends);

/// By `--device`: an ID, part of a name, "all", or if empty every GPU and else the CPU.
/// Throws InputError if it names none.
std::vector<const PhysicalDevice*> select_devices(const std::vector<PhysicalDevice>& devices,
                                                  const std::string& choice);

}  // namespace cc
