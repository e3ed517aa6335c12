// Headless contexts, one for each device that EGL lists.

#include <EGL/egl.h>
#include <EGL/eglext.h>

#include "backends/opengl/context.hpp"
#include "support/os/platform.hpp"

namespace cc::opengl {
namespace {

constexpr const char* driver_fix =
    "install the GPU's EGL driver (libegl-mesa0 and libgl1-mesa-dri for AMD, Intel and CPUs)";

const SharedLibrary& library() {
  static const SharedLibrary egl({.posix = "libEGL.so.1"},
                                 {.posix = "install the EGL loader (libegl1)"});
  return egl;
}

#define EGL(name) COMPARE_FUNCTION(library(), name)

template <typename Pointer>
Pointer extension(const char* name) {
  const auto function = EGL(eglGetProcAddress)(name);
  if (function == nullptr) throw Unsupported("EGL lacks {}; {}", name, driver_fix);
  return reinterpret_cast<Pointer>(function);
}

std::vector<EGLDeviceEXT> list_devices() {
  std::vector<EGLDeviceEXT> devices(64);
  EGLint count = 0;
  extension<PFNEGLQUERYDEVICESEXTPROC>("eglQueryDevicesEXT")(static_cast<EGLint>(devices.size()),
                                                             devices.data(), &count);
  if (count == 0) throw Unsupported("EGL lists no device; {}", driver_fix);
  devices.resize(static_cast<std::size_t>(count));
  return devices;
}

class EglContext final : public NonCopyable {
public:
  EglContext(std::uint32_t index, const DeviceOptions& options)
      : display_(extension<PFNEGLGETPLATFORMDISPLAYEXTPROC>("eglGetPlatformDisplayEXT")(
            EGL_PLATFORM_DEVICE_EXT, list_devices().at(index), nullptr)) {
    if (EGL(eglInitialize)(display_, nullptr, nullptr) == EGL_FALSE ||
        EGL(eglBindAPI)(EGL_OPENGL_API) == EGL_FALSE) {
      throw Unsupported("EGL device {} does not start (error {:#x}); {}", index, EGL(eglGetError)(),
                        driver_fix);
    }
    // Not every driver can report a reset, and NVIDIA's gives exactly the version asked for.
    for (EGLint attempt = 0; attempt < 8; ++attempt) {
      const EGLint on_reset =
          attempt % 2 == 0 ? EGL_LOSE_CONTEXT_ON_RESET : EGL_NO_RESET_NOTIFICATION;
      const std::array<EGLint, 13> attributes = {EGL_CONTEXT_MAJOR_VERSION,
                                                 4,
                                                 EGL_CONTEXT_MINOR_VERSION,
                                                 6 - (attempt / 2),
                                                 EGL_CONTEXT_OPENGL_PROFILE_MASK,
                                                 EGL_CONTEXT_OPENGL_CORE_PROFILE_BIT,
                                                 EGL_CONTEXT_OPENGL_DEBUG,
                                                 options.validate ? EGL_TRUE : EGL_FALSE,
                                                 EGL_CONTEXT_OPENGL_ROBUST_ACCESS,
                                                 options.robust ? EGL_TRUE : EGL_FALSE,
                                                 EGL_CONTEXT_OPENGL_RESET_NOTIFICATION_STRATEGY,
                                                 on_reset,
                                                 EGL_NONE};
      if (context_ == EGL_NO_CONTEXT)
        context_ =
            EGL(eglCreateContext)(display_, EGL_NO_CONFIG_KHR, EGL_NO_CONTEXT, attributes.data());
    }
    if (context_ == EGL_NO_CONTEXT ||
        make_current_(display_, EGL_NO_SURFACE, EGL_NO_SURFACE, context_) == EGL_FALSE) {
      throw Unsupported("EGL device {} has no OpenGL 4.3 (error {:#x}); {}", index,
                        EGL(eglGetError)(), driver_fix);
    }
    gladLoadGL(EGL(eglGetProcAddress));
  }

  ~EglContext() override {
    make_current_(display_, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT);
    destroy_(display_, context_);
  }

private:
  decltype(&eglMakeCurrent) make_current_ = EGL(eglMakeCurrent);
  decltype(&eglDestroyContext) destroy_ = EGL(eglDestroyContext);
  EGLDisplay display_;
  EGLContext context_ = EGL_NO_CONTEXT;
};

}  // namespace

ContextSource native_source() { return ContextSource::egl; }

std::uint32_t native_device_count() { return static_cast<std::uint32_t>(list_devices().size()); }

std::string native_pci_address(std::uint32_t index) {
  const char* node = extension<PFNEGLQUERYDEVICESTRINGEXTPROC>("eglQueryDeviceStringEXT")(
      list_devices().at(index), EGL_DRM_DEVICE_FILE_EXT);
  if (node == nullptr) return "";
  std::error_code absent;
  const std::string address =
      canonical("/sys/class/drm" / Path(node).filename() / "device", absent).filename();
  return address.find(':') == std::string::npos ? "" : address;
}

std::unique_ptr<NonCopyable> create_native_context(std::uint32_t index,
                                                   const DeviceOptions& options) {
  return std::make_unique<EglContext>(index, options);
}

}  // namespace cc::opengl
