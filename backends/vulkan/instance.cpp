#include "backends/vulkan/instance.hpp"

#include <algorithm>

#include "support/os/platform.hpp"

namespace cc::vulkan {
namespace {

const char* driver_fix() {
  return for_this_system(
      {.posix = "install the GPU's Vulkan driver (mesa-vulkan-drivers for AMD, Intel and CPUs)",
       .windows = install_windows_driver});
}

PFN_vkGetInstanceProcAddr load() {
  return SharedLibrary(
             {.posix = "libvulkan.so.1", .windows = "vulkan-1.dll"},
             {.posix = "install the Vulkan loader (libvulkan1)", .windows = install_windows_driver})
      .function<std::remove_pointer_t<PFN_vkGetInstanceProcAddr>>("vkGetInstanceProcAddr");
}

DeviceInfo describe(const vk::raii::PhysicalDevice& device, std::uint32_t index) {
  const vk::PhysicalDeviceProperties basic = device.getProperties();
  const std::set<std::string> extensions = extensions_of(device);
  const auto ids = properties_of<vk::PhysicalDeviceIDProperties>(device);
  DeviceInfo info{.api = "vulkan",
                  .index = index,
                  .name = basic.deviceName.data(),
                  .driver = std::to_string(basic.driverVersion),
                  .version = fmt::format("{}.{}.{}", VK_API_VERSION_MAJOR(basic.apiVersion),
                                         VK_API_VERSION_MINOR(basic.apiVersion),
                                         VK_API_VERSION_PATCH(basic.apiVersion)),
                  .is_cpu = basic.deviceType == vk::PhysicalDeviceType::eCpu,
                  .vendor_id = basic.vendorID,
                  .uuid = format_uuid(ids.deviceUUID.data()),
                  .luid = ids.deviceLUIDValid == VK_FALSE ? "" : format_luid(ids.deviceLUID.data()),
                  .max_buffer_bytes = basic.limits.maxStorageBufferRange};
  if (extensions.contains("VK_KHR_driver_properties")) {
    const auto driver = properties_of<vk::PhysicalDeviceDriverProperties>(device);
    info.driver = fmt::format("{} {}", driver.driverName.data(), driver.driverInfo.data());
  }
  if (extensions.contains("VK_EXT_pci_bus_info")) {
    const auto pci = properties_of<vk::PhysicalDevicePCIBusInfoPropertiesEXT>(device);
    info.pci_address =
        format_pci_address(pci.pciDomain, pci.pciBus, pci.pciDevice, pci.pciFunction);
  }
  if (extensions.contains("VK_NV_shader_sm_builtins"))
    info.units =
        properties_of<vk::PhysicalDeviceShaderSMBuiltinsPropertiesNV>(device).shaderSMCount;
  if (extensions.contains("VK_AMD_shader_core_properties2"))
    info.units =
        properties_of<vk::PhysicalDeviceShaderCoreProperties2AMD>(device).activeComputeUnitCount;
  if (extensions.contains("VK_ARM_shader_core_builtins"))
    info.units =
        properties_of<vk::PhysicalDeviceShaderCoreBuiltinsPropertiesARM>(device).shaderCoreCount;
  for (const vk::MemoryHeap& heap : device.getMemoryProperties().memoryHeaps) {
    if (heap.flags & vk::MemoryHeapFlagBits::eDeviceLocal)
      info.memory_bytes = std::max(info.memory_bytes, heap.size);
  }
  return info;
}

}  // namespace

Instance::Instance(bool validate) : context_(load()) {
  const char* layer = "VK_LAYER_KHRONOS_validation";
  const std::array extensions = {"VK_EXT_debug_utils", "VK_EXT_validation_features"};
  const auto synchronization = vk::ValidationFeatureEnableEXT::eSynchronizationValidation;
  const vk::ValidationFeaturesEXT features{.enabledValidationFeatureCount = 1,
                                           .pEnabledValidationFeatures = &synchronization};
  const vk::ApplicationInfo application{.pApplicationName = "compute-compare",
                                        .apiVersion = VK_API_VERSION_1_3};
  try {
    instance_ = context_.createInstance({.pNext = validate ? &features : nullptr,
                                         .pApplicationInfo = &application,
                                         .enabledLayerCount = validate ? 1U : 0U,
                                         .ppEnabledLayerNames = &layer,
                                         .enabledExtensionCount = validate ? 2U : 0U,
                                         .ppEnabledExtensionNames = extensions.data()});
  } catch (const vk::LayerNotPresentError&) {
    throw Unsupported(
        "validation was asked for; install {}",
        for_this_system({.posix = "vulkan-validationlayers", .windows = "the Vulkan SDK"}));
  } catch (const vk::SystemError& error) {
    throw Unsupported("no driver started ({}); {}", error.what(), driver_fix());
  }
  if (!validate) return;
  messenger_ = instance_.createDebugUtilsMessengerEXT(
      {.messageSeverity = vk::DebugUtilsMessageSeverityFlagBitsEXT::eError,
       .messageType = vk::DebugUtilsMessageTypeFlagBitsEXT::eValidation,
       // The parameters' types differ between versions of the headers.
       .pfnUserCallback = [](auto, auto, const auto* message, void* findings) -> vk::Bool32 {
         auto& text = *static_cast<std::string*>(findings);
         // Older layers do not know that VK_EXT_sampler_filter_minmax enables its feature.
         const std::string_view finding = message->pMessage;
         if (text.empty() && finding.find("VkSamplerCreateInfo-pNext-06726") == std::string::npos)
           text = finding;
         return VK_FALSE;
       },
       .pUserData = &findings_});
}

std::vector<vk::raii::PhysicalDevice> Instance::devices() const {
  try {
    return instance_.enumeratePhysicalDevices();
  } catch (const vk::SystemError& error) {
    throw Unsupported("no driver lists a device ({}); {}", error.what(), driver_fix());
  }
}

void Instance::check() {
  if (!findings_.empty()) throw Error("{}", std::exchange(findings_, ""));
}

std::set<std::string> extensions_of(const vk::raii::PhysicalDevice& device) {
  std::set<std::string> names;
  for (const auto& extension : device.enumerateDeviceExtensionProperties())
    names.insert(extension.extensionName.data());
  return names;
}

std::vector<DeviceInfo> enumerate(const DeviceOptions& /*options*/) {
  const Instance instance(false);
  const auto devices = instance.devices();
  std::vector<DeviceInfo> infos;
  for (std::uint32_t index = 0; index < devices.size(); ++index) {
    if (devices[index].getProperties().apiVersion >= VK_API_VERSION_1_1)
      infos.push_back(describe(devices[index], index));
  }
  if (infos.empty()) throw Unsupported("no device has Vulkan 1.1; {}", driver_fix());
  return infos;
}

}  // namespace cc::vulkan
