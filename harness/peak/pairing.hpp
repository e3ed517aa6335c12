// Decides which of the devices that Vulkan, OpenGL and OpenCL report are the same hardware. It
// matches them by UUID, then by LUID, then by PCI address, then by name.
#pragma once

#include "harness/peak/physical_device.hpp"

namespace cc {

/// What the user has settled.
struct PairingChoices {
  /// Parts of drivers' names. Where an API has several for a device, the first match is used.
  std::vector<std::string> drivers;
  /// The IDs of devices that are one. It keeps the first ID, and no other changes.
  std::vector<std::vector<std::string>> pairs;
};

/// Groups the drivers' devices by hardware, GPUs first. `monitors` describe but run nothing.
/// Throws InputError for a choice that names nothing, or that cannot be true.
std::vector<PhysicalDevice> pair_devices(const std::vector<DeviceInfo>& infos,
                                         const std::vector<DeviceInfo>& monitors,
                                         const PairingChoices& choices = {});

/// Whether nothing shows that two GPUs which were not paired are two cards.
bool could_be_one(const PhysicalDevice& a, const PhysicalDevice& b);

}  // namespace cc
