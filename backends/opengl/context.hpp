// Creates an OpenGL context, through the system's own interface or through GLFW. A context is
// current, with glad loaded, from the moment it is created, so a process holds one at a time. Each
// function throws Unsupported with the reason and the fix.
#pragma once

#include "backends/opengl/gl.hpp"

namespace cc::opengl {

/// The system's own interface, whose contexts show nothing: EGL on Linux, and WGL on Windows.
ContextSource native_source();

std::uint32_t native_device_count();

/// Empty where the interface does not say.
std::string native_pci_address(std::uint32_t index);

std::unique_ptr<NonCopyable> create_native_context(std::uint32_t index,
                                                   const DeviceOptions& options);

/// A GLFW window, hidden until it is shown, with its context.
class Window : public NonCopyable {
public:
  /// Shows what `draw(width, height)` puts in the framebuffer, until the user closes the window.
  virtual void show(const std::string& title, int width, int height,
                    const std::function<void(int, int)>& draw) = 0;
};

std::unique_ptr<Window> create_window(const DeviceOptions& options);

}  // namespace cc::opengl
