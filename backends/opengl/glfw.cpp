// A context on whichever GPU drives the display.

#include <GLFW/glfw3.h>

#include "backends/opengl/context.hpp"
#include "support/os/platform.hpp"

namespace cc::opengl {
namespace {

const SharedLibrary& glfw_library() {
  static const SharedLibrary glfw(
      {.posix = "libglfw.so.3", .windows = "glfw3.dll"},
      {.posix = "install GLFW (libglfw3)",
       .windows = "keep glfw3.dll beside the program, as it is in the zip"});
  return glfw;
}

#define GLFW(name) COMPARE_FUNCTION(glfw_library(), name)

[[noreturn]] void give_up(const char* fix) {
  const char* reason = nullptr;
  GLFW(glfwGetError)(&reason);
  throw Unsupported("GLFW: {}; {}", reason == nullptr ? "no reason given" : reason, fix);
}

class GlfwWindow final : public Window {
public:
  explicit GlfwWindow(const DeviceOptions& options) {
    if (GLFW(glfwInit)() == GLFW_FALSE)
      give_up(
          for_this_system({.posix = "a window needs a display; set DISPLAY, or run under xvfb-run",
                           .windows = "a window needs a desktop"}));
    const auto hint = GLFW(glfwWindowHint);
    hint(GLFW_VISIBLE, GLFW_FALSE);
    hint(GLFW_CONTEXT_VERSION_MAJOR, 4);

    hint(GLFW_OPENGL_PROFILE, GLFW_OPENGL_CORE_PROFILE);
    hint(GLFW_OPENGL_DEBUG_CONTEXT, options.validate ? GLFW_TRUE : GLFW_FALSE);
    hint(GLFW_CONTEXT_ROBUSTNESS, options.robust ? GLFW_LOSE_CONTEXT_ON_RESET : GLFW_NO_ROBUSTNESS);
    for (int minor = 6; minor >= 3 && window_ == nullptr; --minor) {
      hint(GLFW_CONTEXT_VERSION_MINOR, minor);
      window_ = GLFW(glfwCreateWindow)(64, 64, "compute-compare", nullptr, nullptr);
    }
    if (window_ == nullptr) give_up("install a driver with OpenGL 4.3");
    GLFW(glfwMakeContextCurrent)(window_);
    gladLoadGL(GLFW(glfwGetProcAddress));
  }

  ~GlfwWindow() override { terminate_(); }

  void show(const std::string& title, int width, int height,
            const std::function<void(int, int)>& draw) override {
    GLFW(glfwSetWindowTitle)(window_, title.c_str());
    GLFW(glfwSetWindowSize)(window_, width, height);
    GLFW(glfwShowWindow)(window_);
    while (GLFW(glfwWindowShouldClose)(window_) == GLFW_FALSE &&
           GLFW(glfwGetKey)(window_, GLFW_KEY_ESCAPE) != GLFW_PRESS) {
      GLFW(glfwGetFramebufferSize)(window_, &width, &height);
      draw(width, height);
      GLFW(glfwSwapBuffers)(window_);
      GLFW(glfwWaitEventsTimeout)(0.1);
    }
  }

private:
  decltype(&glfwTerminate) terminate_ = GLFW(glfwTerminate);
  GLFWwindow* window_ = nullptr;
};

}  // namespace

std::unique_ptr<Window> create_window(const DeviceOptions& options) {
  return std::make_unique<GlfwWindow>(options);
}

}  // namespace cc::opengl
