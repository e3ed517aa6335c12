// A context through WGL, on a window that is never shown. WGL cannot choose among GPUs: Windows
// gives a program the one that its graphics settings name, or else the main display's.

#include "backends/opengl/context.hpp"
#include "support/os/platform.hpp"
#include "support/os/windows/win32.hpp"

// On a laptop with two GPUs, NVIDIA's and AMD's drivers look for these, and then give the faster.
extern "C" {
__declspec(dllexport) DWORD NvOptimusEnablement = 1;
__declspec(dllexport) DWORD AmdPowerXpressRequestHighPerformance = 1;
}

namespace cc::opengl {
namespace {

// From WGL_ARB_create_context and WGL_ARB_create_context_robustness.
constexpr int wgl_major_version = 0x2091;
constexpr int wgl_minor_version = 0x2092;
constexpr int wgl_flags = 0x2094;
constexpr int wgl_debug_bit = 1;
constexpr int wgl_robust_access_bit = 4;
constexpr int wgl_profile_mask = 0x9126;
constexpr int wgl_core_profile_bit = 1;
constexpr int wgl_reset_strategy = 0x8256;
constexpr int wgl_lose_context_on_reset = 0x8252;

const SharedLibrary& library() {
  static const SharedLibrary opengl({.windows = "opengl32.dll"},
                                    {.windows = install_windows_driver});
  return opengl;
}

#define WGL(name) COMPARE_FUNCTION(library(), name)

/// wglGetProcAddress has only the functions that came after OpenGL 1.1.
GLADapiproc find_function(const char* name) {
  const FARPROC exported = GetProcAddress(GetModuleHandleW(L"opengl32.dll"), name);
  return reinterpret_cast<GLADapiproc>(exported != nullptr ? exported
                                                           : WGL(wglGetProcAddress)(name));
}

struct WindowDestroyer {
  void operator()(HWND window) const { DestroyWindow(window); }
};

struct ContextDeleter {
  decltype(&wglDeleteContext) destroy = WGL(wglDeleteContext);
  void operator()(HGLRC context) const { destroy(context); }
};

using OwnedContext = std::unique_ptr<std::remove_pointer_t<HGLRC>, ContextDeleter>;

HWND create_hidden_window() {
  const WNDCLASSW kind{.style = CS_OWNDC,
                       .lpfnWndProc = DefWindowProcW,
                       .hInstance = GetModuleHandleW(nullptr),
                       .lpszClassName = L"compute-compare"};
  RegisterClassW(&kind);
  // A message-only window would have no pixel format.
  return CreateWindowExW(0, kind.lpszClassName, L"", WS_POPUP, 0, 0, 1, 1, nullptr, nullptr,
                         kind.hInstance, nullptr);
}

class WglContext final : public NonCopyable {
public:
  explicit WglContext(const DeviceOptions& options) {
    const PIXELFORMATDESCRIPTOR format{
        .nSize = sizeof(PIXELFORMATDESCRIPTOR),
        .nVersion = 1,
        .dwFlags = PFD_DRAW_TO_WINDOW | PFD_SUPPORT_OPENGL | PFD_DOUBLEBUFFER,
        .cColorBits = 24};
    HDC surface = window_ ? GetDC(window_.get()) : nullptr;
    if (surface == nullptr ||
        SetPixelFormat(surface, ChoosePixelFormat(surface, &format), &format) == FALSE)
      throw Unsupported("WGL cannot make a window; OpenGL needs a desktop, and a GPU's driver");
    // The function that makes a modern context can be found only while an old one is current.
    const OwnedContext old(WGL(wglCreateContext)(surface));
    const auto create = old && make_current_(surface, old.get()) != FALSE
                            ? reinterpret_cast<HGLRC(WINAPI*)(HDC, HGLRC, const int*)>(
                                  find_function("wglCreateContextAttribsARB"))
                            : nullptr;
    const int flags =
        (options.validate ? wgl_debug_bit : 0) | (options.robust ? wgl_robust_access_bit : 0);
    // Only a context that asks is told of a reset by the watchdog, and not every driver can tell.
    for (int attempt = 0; attempt < 8 && create != nullptr && !context_; ++attempt) {
      std::vector<int> attributes = {wgl_major_version, 4,
                                     wgl_minor_version, 6 - (attempt / 2),
                                     wgl_profile_mask,  wgl_core_profile_bit,
                                     wgl_flags,         flags};
      if (attempt % 2 == 0)
        attributes.insert(attributes.end(), {wgl_reset_strategy, wgl_lose_context_on_reset});
      attributes.push_back(0);
      context_.reset(create(surface, nullptr, attributes.data()));
    }
    if (!context_ || make_current_(surface, context_.get()) == FALSE)
      throw Unsupported("WGL has no OpenGL 4.3; {}", install_windows_driver);
    gladLoadGL(find_function);
  }

  ~WglContext() override { make_current_(nullptr, nullptr); }

private:
  // This loads opengl32.dll, which must come before a pixel format is set.
  decltype(&wglMakeCurrent) make_current_ = WGL(wglMakeCurrent);
  std::unique_ptr<std::remove_pointer_t<HWND>, WindowDestroyer> window_{create_hidden_window()};
  OwnedContext context_{nullptr, ContextDeleter{}};
};

}  // namespace

ContextSource native_source() { return ContextSource::wgl; }

std::uint32_t native_device_count() { return 1; }

std::string native_pci_address(std::uint32_t /*index*/) { return ""; }

std::unique_ptr<NonCopyable> create_native_context(std::uint32_t /*index*/,
                                                   const DeviceOptions& options) {
  return std::make_unique<WglContext>(options);
}

}  // namespace cc::opengl
