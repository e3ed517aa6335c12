#include "backends/driver_caches.hpp"

#include "support/platform.hpp"

namespace cc {

void disable_driver_caches() {
  set_environment("MESA_SHADER_CACHE_DISABLE", "true");
  set_environment("__GL_SHADER_DISK_CACHE", "0");
  set_environment("CUDA_CACHE_DISABLE", "1");
  set_environment("POCL_KERNEL_CACHE", "0");
  set_environment("NEO_CACHE_PERSISTENT", "0");
  set_environment("AMD_VK_USE_PIPELINE_CACHE", "false");
}

}  // namespace cc
