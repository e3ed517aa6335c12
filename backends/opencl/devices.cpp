#include "backends/opencl/devices.hpp"

#include <CL/cl_ext.h>

#include "support/text.hpp"

namespace cc::opencl {
namespace {

void add_vendor_facts(cl_device_id device, const std::set<std::string>& extensions,
                      DeviceInfo& info) {
  if (extensions.contains("cl_nv_device_attribute_query")) {
    info.architecture =
        fmt::format("sm_{}{}", device_value<cl_uint>(device, CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV),
                    device_value<cl_uint>(device, CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV));
  }
  if (extensions.contains("cl_amd_device_attribute_query") && !info.is_cpu) {
    // Older drivers give a chip's code name, such as Ellesmere.
    if (info.name.starts_with("gfx")) info.architecture = split(info.name, ':').front();
    if (const auto board = device_value<std::string>(device, CL_DEVICE_BOARD_NAME_AMD);
        !board.empty())
      info.name = board;
    // The bus, device and function are the last three bytes.
    const auto topology = device_value<std::array<std::uint8_t, 24>>(device, 0x4037);
    if (info.pci_address.empty())
      info.pci_address = format_pci_address(0, topology[21], topology[22], topology[23]);
  }
  if (extensions.contains("cl_intel_device_attribute_query")) {
    const auto version = device_value<cl_uint>(device, CL_DEVICE_IP_VERSION_INTEL);
    if ((version >> 22U) != 0)
      info.architecture = fmt::format("intel_{}.{}", version >> 22U, (version >> 14U) & 0xFFU);
  }
}

DeviceInfo describe(cl_device_id device, std::uint32_t index) {
  const auto text = [&](cl_device_info name) { return device_value<std::string>(device, name); };
  const std::set<std::string> extensions = extensions_of(device);
  cl_platform_id platform = nullptr;
  CL(clGetDeviceInfo)(device, CL_DEVICE_PLATFORM, sizeof(void*), static_cast<void*>(&platform),
                      nullptr);
  DeviceInfo info{.api = "opencl",
                  .index = index,
                  .name = text(CL_DEVICE_NAME),
                  .driver = query<std::string>(CL(clGetPlatformInfo), platform, CL_PLATFORM_NAME) +
                            " " + text(CL_DRIVER_VERSION),
                  .version = split(text(CL_DEVICE_VERSION), ' ').at(1),
                  .vendor_id = device_value<cl_uint>(device, CL_DEVICE_VENDOR_ID),
                  .units = device_value<cl_uint>(device, CL_DEVICE_MAX_COMPUTE_UNITS),
                  .clock_mhz = static_cast<double>(
                      device_value<cl_uint>(device, CL_DEVICE_MAX_CLOCK_FREQUENCY)),
                  .memory_bytes = device_value<cl_ulong>(device, CL_DEVICE_GLOBAL_MEM_SIZE),
                  .max_buffer_bytes = device_value<cl_ulong>(device, CL_DEVICE_MAX_MEM_ALLOC_SIZE)};
  info.is_cpu = (device_value<cl_device_type>(device, CL_DEVICE_TYPE) & CL_DEVICE_TYPE_CPU) != 0 ||
                info.name.starts_with("llvmpipe") || info.name == "Microsoft Basic Render Driver";
  if (extensions.contains("cl_khr_device_uuid"))
    info.uuid =
        format_uuid(device_value<std::array<std::uint8_t, 16>>(device, CL_DEVICE_UUID_KHR).data());
  if (extensions.contains("cl_khr_device_uuid") &&
      device_value<cl_bool>(device, CL_DEVICE_LUID_VALID_KHR) != CL_FALSE)
    info.luid =
        format_luid(device_value<std::array<std::uint8_t, 8>>(device, CL_DEVICE_LUID_KHR).data());
  if (extensions.contains("cl_khr_pci_bus_info")) {
    const auto pci = device_value<cl_device_pci_bus_info_khr>(device, CL_DEVICE_PCI_BUS_INFO_KHR);
    info.pci_address =
        format_pci_address(pci.pci_domain, pci.pci_bus, pci.pci_device, pci.pci_function);
  }
  add_vendor_facts(device, extensions, info);
  return info;
}

}  // namespace

std::vector<cl_device_id> list_devices() {
  std::vector<cl_platform_id> platforms(32);
  cl_uint count = 0;
  CL(clGetPlatformIDs)(static_cast<cl_uint>(platforms.size()), platforms.data(), &count);
  platforms.resize(std::min<std::size_t>(count, platforms.size()));
  std::vector<cl_device_id> devices;
  for (cl_platform_id platform : platforms) {
    if (CL(clGetDeviceIDs)(platform, CL_DEVICE_TYPE_ALL, 0, nullptr, &count) != CL_SUCCESS ||
        count == 0)
      continue;
    devices.resize(devices.size() + count);
    check(CL(clGetDeviceIDs)(platform, CL_DEVICE_TYPE_ALL, count, &devices[devices.size() - count],
                             nullptr),
          "listing devices");
  }
  if (devices.empty())
    throw Unsupported(
        "no driver lists a device; {}",
        for_this_system({.posix = "install the GPU's OpenCL driver (pocl-opencl-icd for CPUs)",
                         .windows = install_windows_driver}));
  return devices;
}

std::set<std::string> extensions_of(cl_device_id device) {
  const auto names = split(device_value<std::string>(device, CL_DEVICE_EXTENSIONS), ' ');
  return {names.begin(), names.end()};
}

std::set<std::string> capabilities_of(cl_device_id device) {
  // OpenCL 3.0's query, which older drivers refuse.
  constexpr cl_device_info c_features = 0x106F;
  struct Feature {
    cl_uint version;
    std::array<char, 64> name;
  };
  std::set<std::string> names = extensions_of(device);
  for (const Feature& feature : device_value<std::array<Feature, 128>>(device, c_features))
    names.insert(feature.name.data());
  return names;
}

std::size_t largest_group(cl_device_id device) {
  // ROCm's usual answer is only what a kernel gets that does not require a size.
  constexpr cl_device_info when_required = 0x4031;
  const bool is_amds = extensions_of(device).contains("cl_amd_device_attribute_query");
  return std::max(device_value<std::size_t>(device, CL_DEVICE_MAX_WORK_GROUP_SIZE),
                  is_amds ? device_value<std::size_t>(device, when_required) : 0);
}

std::vector<DeviceInfo> enumerate(const DeviceOptions& /*options*/) {
  std::vector<DeviceInfo> infos;
  for (cl_device_id device : list_devices())
    infos.push_back(describe(device, static_cast<std::uint32_t>(infos.size())));
  return infos;
}

}  // namespace cc::opencl
