#include "backends/driver_caches.hpp"

#include "support/os/platform.hpp"

namespace cc {

void configure(const DriverCaches& caches) {
  for (const char* variable :
       {"MESA_SHADER_CACHE_DIR", "__GL_SHADER_DISK_CACHE_PATH", "CUDA_CACHE_PATH", "POCL_CACHE_DIR",
        "NEO_CACHE_DIR", "AMD_VK_PIPELINE_CACHE_PATH", "AMD_COMGR_CACHE_DIR"}) {
    if (!caches.folder.empty()) set_environment(variable, caches.folder.generic_string());
  }
  if (!caches.disabled) return;
  set_environment("MESA_SHADER_CACHE_DISABLE", "true");
  set_environment("__GL_SHADER_DISK_CACHE", "0");
  set_environment("CUDA_CACHE_DISABLE", "1");
  set_environment("POCL_KERNEL_CACHE", "0");
  set_environment("NEO_CACHE_PERSISTENT", "0");
  set_environment("AMD_VK_USE_PIPELINE_CACHE", "false");
  set_environment("AMD_COMGR_CACHE", "0");
}

}  // namespace cc
