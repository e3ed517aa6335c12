#include "harness/peak/host_cpu.hpp"

#include <cpuinfo.h>
#include <fmt/core.h>

#include "support/os/platform.hpp"

namespace cc {
namespace {

/// "x86_6_8f+avx512" (family and model) or "arm_41_d0c" (implementer and part).
std::string architecture_of([[maybe_unused]] const cpuinfo_core& core) {
#if CPUINFO_ARCH_X86_64
  const std::uint32_t family = ((core.cpuid >> 8U) & 0xFU) + ((core.cpuid >> 20U) & 0xFFU);
  const std::uint32_t model = ((core.cpuid >> 4U) & 0xFU) | ((core.cpuid >> 12U) & 0xF0U);
  return fmt::format("x86_{:x}_{:02x}{}{}", family, model, cpuinfo_has_x86_fma3() ? "+fma" : "",
                     cpuinfo_has_x86_avx512f() ? "+avx512" : "");
#elif CPUINFO_ARCH_ARM64
  return fmt::format("arm_{:x}_{:x}", core.midr >> 24U, (core.midr >> 4U) & 0xFFFU);
#else
  return "";
#endif
}

}  // namespace

std::optional<DeviceInfo> describe_host_cpu() {
  if (!cpuinfo_initialize()) return std::nullopt;
  const cpuinfo_core& core = *cpuinfo_get_core(0);
  DeviceInfo info{.api = "cpuinfo",
                  .name = static_cast<const char*>(cpuinfo_get_package(0)->name),
                  .is_cpu = true,
                  .architecture = architecture_of(core),
                  .units = cpuinfo_get_cores_count()};
  if (info.name.empty()) info.name = "CPU";
  if (core.vendor == cpuinfo_vendor_intel) info.vendor_id = vendor::intel;
  if (core.vendor == cpuinfo_vendor_amd) info.vendor_id = vendor::amd;
  if (core.vendor == cpuinfo_vendor_arm) info.vendor_id = vendor::arm;
  if (core.vendor == cpuinfo_vendor_apple) info.vendor_id = vendor::apple;
  for (std::uint32_t i = 0; i < cpuinfo_get_l3_caches_count(); ++i)
    info.cache_bytes += cpuinfo_get_l3_cache(i)->size;
  const auto& caches = cpuinfo_get_processor(0)->cache;
  if (caches.l1d != nullptr) info.l1_bytes = caches.l1d->size;
  if (caches.l2 != nullptr) info.l2_bytes = caches.l2->size;
  info.clock_mhz = host_clock_mhz();
  return info;
}

}  // namespace cc
