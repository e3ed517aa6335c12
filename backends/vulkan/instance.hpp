// The Vulkan instance. It opens the loader at run time, lists the physical devices, and collects
// the validation layer's messages when COMPARE_VALIDATE is set.
#pragma once

#include <set>
#include <vulkan/vulkan_raii.hpp>

#include "backends/backend.hpp"
#include "backends/vulkan/api.hpp"
#include "support/error.hpp"

namespace cc::vulkan {

/// Calls `work`, turning Vulkan's exceptions into the device interface's.
template <typename Work>
auto guarded(const Work& work) {
  try {
    return work();
  } catch (const vk::DeviceLostError& error) {
    throw DeviceLost("the device was lost ({})", error.what());
  } catch (const vk::OutOfDeviceMemoryError& error) {
    throw Unsupported("the device is out of memory ({})", error.what());
  } catch (const vk::SystemError& error) {
    throw Error("{}", error.what());
  }
}

class Instance : public NonCopyable {
public:
  /// Throws Unsupported with the reason and the fix.
  explicit Instance(bool validate);

  std::vector<vk::raii::PhysicalDevice> devices() const;

  /// Throws what the validation layer has found since the last call.
  void check();

private:
  std::string findings_;
  vk::raii::Context context_;
  vk::raii::Instance instance_ = nullptr;
  vk::raii::DebugUtilsMessengerEXT messenger_ = nullptr;
};

std::set<std::string> extensions_of(const vk::raii::PhysicalDevice& device);

template <typename Properties>
Properties properties_of(const vk::raii::PhysicalDevice& device) {
  return device.getProperties2<vk::PhysicalDeviceProperties2, Properties>()
      .template get<Properties>();
}

std::vector<DeviceInfo> enumerate(const DeviceOptions& options);

}  // namespace cc::vulkan
