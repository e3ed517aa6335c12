#include "backends/monitors/nvml.hpp"

#include <array>

#include "support/error.hpp"
#include "support/os/platform.hpp"
#include "support/text.hpp"

namespace cc {
namespace {

using Handle = void*;

constexpr int sm_clock = 1;
constexpr int memory_clock = 2;

/// Calls an NVML function and says whether it worked. Old drivers lack some of them.
template <typename... Args>
bool call(const char* name, Args... args) {
  try {
    static const SharedLibrary library({.posix = "libnvidia-ml.so.1", .windows = "nvml.dll"});
    static const bool started = library.function<int()>("nvmlInit_v2")() == 0;
    return started && library.function<int(Args...)>(name)(args...) == 0;
  } catch (const Unsupported&) {
    return false;
  }
}

/// NVML does not know the size of the L2 cache, and CUDA's driver does. 0 if that is absent.
std::uint64_t l2_cache_bytes(const std::string& uuid) {
  constexpr int l2_cache_size = 38;
  try {
    const SharedLibrary cuda({.posix = "libcuda.so.1", .windows = "nvcuda.dll"});
    if (cuda.function<int(unsigned)>("cuInit")(0) != 0) return 0;
    for (int ordinal = 0, device = 0;
         cuda.function<int(int*, int)>("cuDeviceGet")(&device, ordinal) == 0; ++ordinal) {
      std::array<std::uint8_t, 16> id{};
      int bytes = 0;
      cuda.function<int(void*, int)>("cuDeviceGetUuid")(id.data(), device);
      cuda.function<int(int*, int, int)>("cuDeviceGetAttribute")(&bytes, l2_cache_size, device);
      if (format_uuid(id.data()) == uuid) return static_cast<std::uint64_t>(bytes);
    }
    return 0;
  } catch (const Unsupported&) {
    return 0;
  }
}

DeviceInfo describe(Handle handle, unsigned index) {
  DeviceInfo info{.api = "nvml", .index = index, .vendor_id = vendor::nvidia};
  std::array<char, 96> text{};
  if (call("nvmlDeviceGetName", handle, text.data(), 96U)) info.name = text.data();
  if (call("nvmlDeviceGetUUID", handle, text.data(), 96U)) {
    info.uuid = lower_case(text.data()).substr(4);  // After "GPU-".
    std::erase(info.uuid, '-');
  }
  int major = 0;
  int minor = 0;
  if (call("nvmlDeviceGetCudaComputeCapability", handle, &major, &minor))
    info.architecture = fmt::format("sm_{}{}", major, minor);
  unsigned value = 0;
  if (call("nvmlDeviceGetMaxClockInfo", handle, sm_clock, &value)) info.clock_mhz = value;
  if (call("nvmlDeviceGetMaxClockInfo", handle, memory_clock, &value)) info.memory_mhz = value;
  if (call("nvmlDeviceGetMemoryBusWidth", handle, &value)) info.bus_bits = value;
  info.cache_bytes = l2_cache_bytes(info.uuid);
  return info;
}

}  // namespace

std::vector<DeviceInfo> enumerate_nvml() {
  std::vector<DeviceInfo> devices;
  unsigned count = 0;
  call("nvmlDeviceGetCount_v2", &count);
  for (unsigned index = 0; index < count; ++index) {
    Handle handle = nullptr;
    if (call("nvmlDeviceGetHandleByIndex_v2", index, &handle))
      devices.push_back(describe(handle, index));
  }
  return devices;
}

std::optional<double> nvml_clock_mhz(std::uint32_t index) {
  Handle handle = nullptr;
  unsigned mhz = 0;
  if (call("nvmlDeviceGetHandleByIndex_v2", index, &handle) &&
      call("nvmlDeviceGetClockInfo", handle, sm_clock, &mhz))
    return mhz;
  return std::nullopt;
}

std::optional<double> nvml_joules(std::uint32_t index) {
  Handle handle = nullptr;
  unsigned long long millijoules = 0;
  if (call("nvmlDeviceGetHandleByIndex_v2", index, &handle) &&
      call("nvmlDeviceGetTotalEnergyConsumption", handle, &millijoules))
    return 1e-3 * static_cast<double>(millijoules);
  return std::nullopt;
}

}  // namespace cc
