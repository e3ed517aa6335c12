// What a driver reports of a device, before the peak model has made sense of it. Besides the three
// APIs, "monitors" such as NVML and the kernel's drivers fill one in.
#pragma once

#include <cstdint>
#include <string>

namespace cc {

/// PCI vendor IDs.
namespace vendor {
inline constexpr std::uint32_t amd = 0x1002;
inline constexpr std::uint32_t apple = 0x106B;
inline constexpr std::uint32_t arm = 0x13B5;
inline constexpr std::uint32_t intel = 0x8086;
inline constexpr std::uint32_t nvidia = 0x10DE;
}  // namespace vendor

/// What one API's driver says of one device, uncorrected. Zero and empty mean that it said nothing.
struct DeviceInfo {
  std::string api;
  std::uint32_t index = 0;  ///< Tells the API's back end which device to open.
  std::string name;
  std::string driver;
  std::string version;
  bool is_cpu = false;
  bool is_integrated = false;  ///< Only amdgpu says.
  std::uint32_t vendor_id = 0;
  /// "7550:C0": the PCI device ID and revision, which tell AMD's products apart. Only amdgpu and
  /// DXGI say.
  std::string product_id;
  std::string uuid;  ///< 32 hexadecimal digits.
  /// 16 hexadecimal digits, by which Windows knows the adapter until it restarts.
  std::string luid;
  std::string pci_address;  ///< "0000:3b:00.0".

  std::string architecture;  ///< "sm_90", "gfx1100", "intel_12.55".
  std::uint32_t units = 0;
  double clock_mhz = 0;
  std::uint64_t memory_bytes = 0;
  std::uint64_t cache_bytes = 0;  ///< The last level.
  /// A core's own data caches. Only cpuinfo says.
  std::uint64_t l1_bytes = 0;
  std::uint64_t l2_bytes = 0;
  std::uint64_t max_buffer_bytes = 0;
  std::uint32_t bus_bits = 0;
  double memory_mhz = 0;  ///< Half of the rate of transfers.

  bool is_rusticl() const { return driver.starts_with("rusticl"); }
  /// Microsoft's OpenCL and Vulkan, which know nothing of the hardware below Direct3D 12.
  bool is_over_direct3d() const {
    return driver.starts_with("OpenCLOn12") || driver.starts_with("Dozen");
  }
};

/// Equal for drivers that compile shaders with the same code, and so share its faults.
std::string compiler_of(const DeviceInfo& info);

std::string format_uuid(const std::uint8_t* sixteen_bytes);

/// Empty if the bytes are all zero, as they are from a driver that has no LUID.
std::string format_luid(const std::uint8_t* eight_bytes);

std::string format_pci_address(std::uint32_t domain, std::uint32_t bus, std::uint32_t device,
                               std::uint32_t function);

}  // namespace cc
