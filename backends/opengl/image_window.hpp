// Draws images side by side in a window, for --show.
#pragma once

#include "backends/opengl/context.hpp"

namespace cc::opengl {

/// Device::show. The textures go to the framebuffer without leaving the device.
void show_images(Window& window, const std::string& title, const std::vector<Storage*>& images,
                 const std::function<void()>& shown);

}  // namespace cc::opengl
