#include "backends/monitors/kernel_drivers.hpp"

#include <amdgpu_drm.h>
#include <i915_drm.h>
#include <xf86drm.h>

#include <array>
#include <bit>
#include <cstring>
#include <fstream>
#include <map>

#include "backends/monitors/posix/driver_answers.hpp"
#include "support/error.hpp"
#include "support/os/platform.hpp"
#include "support/os/posix/device_node.hpp"

namespace cc {
namespace {

const SharedLibrary& libdrm() {
  static const SharedLibrary library({.posix = "libdrm.so.2"});
  return library;
}

#define DRM(name) COMPARE_FUNCTION(libdrm(), name)

void ask_amdgpu(int node, DeviceInfo& info) {
  // Kernels have added to the end of this since Debian 12's headers. An older one leaves zeros.
  std::array<std::byte, 1024> answer{};
  drm_amdgpu_info request{.return_pointer = reinterpret_cast<std::uintptr_t>(answer.data()),
                          .return_size = answer.size(),
                          .query = AMDGPU_INFO_DEV_INFO};
  if (DRM(drmCommandWrite)(node, DRM_AMDGPU_INFO, &request, sizeof(request)) != 0) return;
  drm_amdgpu_info_device device{};
  std::memcpy(&device, answer.data(), sizeof(device));
  std::uint64_t infinity_cache = 0;
  std::memcpy(&infinity_cache, &answer.at(offsetof(drm_amdgpu_info_device, tcc_disabled_mask) + 48),
              sizeof(infinity_cache));
  info.cache_bytes = infinity_cache;
  info.product_id = fmt::format("{:04X}:{:02X}", device.device_id, device.pci_rev);
  info.units = device.cu_active_number;
  info.clock_mhz = static_cast<double>(device.max_engine_clock) / 1000;
  // The Steam Deck's firmware counts its bus twice.
  info.bus_bits = device.family == AMDGPU_FAMILY_VGH ? std::min(device.vram_bit_width, 128U)
                                                     : device.vram_bit_width;
  info.memory_mhz = static_cast<double>(device.max_memory_clock) / 1000 *
                    amd_transfers_a_clock(device.vram_type, device.vram_bit_width) / 2;
  info.is_integrated = (device.ids_flags & AMDGPU_IDS_FLAGS_FUSION) != 0;
}

std::uint32_t ask_i915(int node) {
  int engines = 0;
  drm_i915_getparam request{.param = I915_PARAM_EU_TOTAL, .value = &engines};
  return DRM(drmCommandWriteRead)(node, DRM_I915_GETPARAM, &request, sizeof(request)) == 0
             ? static_cast<std::uint32_t>(engines)
             : 0;
}

/// Debian 12's headers are older than this driver.
std::uint32_t ask_xe(int node) {
  struct {
    std::uint64_t extensions = 0;
    std::uint32_t query = 5;  // The topology.
    std::uint32_t size = 0;
    std::uint64_t data = 0;
    std::array<std::uint64_t, 2> reserved{};
  } request;
  const auto ask = [&] {
    return DRM(drmCommandWriteRead)(node, 0, &request, sizeof(request)) == 0;
  };
  if (!ask()) return 0;
  Bytes topology(request.size);
  request.data = reinterpret_cast<std::uintptr_t>(topology.data());
  return ask() ? xe_engines(topology) : 0;
}

DeviceInfo describe_node(const drmDevice& device, int node) {
  const drmPciBusInfo& bus = *device.businfo.pci;
  DeviceInfo info{.vendor_id = device.deviceinfo.pci->vendor_id,
                  .pci_address = format_pci_address(bus.domain, bus.bus, bus.dev, bus.func)};
  // A request's number means another thing to each driver.
  if (drmVersion* version = DRM(drmGetVersion)(node)) {
    info.api = version->name;
    DRM(drmFreeVersion)(version);
  }
  if (info.api == "amdgpu") ask_amdgpu(node, info);
  if (info.api == "i915" || info.api == "xe") {
    info.units = info.api == "xe" ? ask_xe(node) : ask_i915(node);
    info.clock_mhz = intel_clock_mhz(Path("/sys/bus/pci/devices") / info.pci_address);
  }
  return info;
}

}  // namespace

double amd_transfers_a_clock(std::uint32_t vram_type, std::uint32_t bus_bits) {
  constexpr std::uint32_t lpddr4 = 11;
  constexpr std::uint32_t lpddr5 = 12;
  constexpr std::uint32_t hbm3e = 13;
  switch (vram_type) {
    // amdgpu calls HBM3 plain HBM. Only the cards that have it have a bus of eight stacks.
    case AMDGPU_VRAM_TYPE_HBM: return bus_bits >= 8192 ? 4 : 2;
    case hbm3e: return 4;
    case AMDGPU_VRAM_TYPE_DDR3:
    case AMDGPU_VRAM_TYPE_DDR4:
    case AMDGPU_VRAM_TYPE_DDR5:
    case lpddr4: return 2;
    case AMDGPU_VRAM_TYPE_GDDR5: return 4;
    case lpddr5: return 8;
    case AMDGPU_VRAM_TYPE_GDDR6: return 16;
    default: return 0;
  }
}

double intel_clock_mhz(const Path& device) {
  double mhz = 0;
  std::ifstream(device / "tile0/gt0/freq0/rp0_freq") >> mhz;
  std::error_code absent;
  for (const auto& card : std::filesystem::directory_iterator(device / "drm", absent))
    std::ifstream(card.path() / "gt_RP0_freq_mhz") >> mhz;
  return mhz;
}

std::uint32_t xe_engines(ByteView topology) {
  enum Mask : std::uint8_t { drawing_cores = 1, computing_cores = 2, narrow = 4, wide = 5 };
  struct {
    std::uint16_t tile;
    std::uint16_t mask;
    std::uint32_t size;
  } header{};
  std::map<std::uint16_t, std::uint32_t> counts;
  while (topology.size() >= sizeof(header)) {
    std::memcpy(&header, topology.data(), sizeof(header));
    topology = topology.subspan(sizeof(header));
    if (header.size > topology.size()) return 0;
    for (const std::byte bits : topology.first(header.tile == 0 ? header.size : 0))
      counts[header.mask] += std::popcount(std::to_integer<unsigned>(bits));
    topology = topology.subspan(header.size);
  }
  return std::max(counts[drawing_cores], counts[computing_cores]) *
         std::max(counts[narrow], counts[wide]);
}

std::vector<DeviceInfo> enumerate_kernel_drivers() {
  std::vector<DeviceInfo> infos;
  std::array<drmDevice*, 64> devices{};
  int count = 0;
  try {
    count =
        std::clamp<int>(DRM(drmGetDevices2)(0, devices.data(), devices.size()), 0, devices.size());
  } catch (const Unsupported&) {
    return infos;
  }
  for (const drmDevice* device : std::span(devices).first(static_cast<std::size_t>(count))) {
    if (device->bustype != DRM_BUS_PCI || (device->available_nodes & (1 << DRM_NODE_RENDER)) == 0)
      continue;
    const std::uint32_t maker = device->deviceinfo.pci->vendor_id;
    if (maker != vendor::amd && maker != vendor::intel) continue;
    const DeviceNode node(device->nodes[DRM_NODE_RENDER]);
    if (node.descriptor() >= 0) infos.push_back(describe_node(*device, node.descriptor()));
  }
  DRM(drmFreeDevices)(devices.data(), count);
  return infos;
}

}  // namespace cc
