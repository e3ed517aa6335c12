#include "backends/opengl/image_window.hpp"

#include <algorithm>

#include "backends/opengl/texture.hpp"

namespace cc::opengl {

void show_images(Window& window, const std::string& title, const std::vector<Storage*>& images,
                 const std::function<void()>& shown) {
  constexpr int gap = 8;
  const auto count = static_cast<int>(images.size());
  const Size3 size = dynamic_cast<const Texture&>(*images.front()).spec().size;
  const double aspect = 1.0 * size[1] / size[0];
  const Handle source(generate(glGenFramebuffers),
                      [](GLuint name) { glDeleteFramebuffers(1, &name); });
  glMemoryBarrier(GL_FRAMEBUFFER_BARRIER_BIT);
  int frames = 0;
  window.show(title, (count * (300 + gap)) + gap,
              static_cast<int>(std::clamp(300 * aspect, 32.0, 800.0)) + (2 * gap),
              [&](int width, int height) {
                glClearColor(0.2F, 0.2F, 0.2F, 1);
                glClear(GL_COLOR_BUFFER_BIT);
                glBindFramebuffer(GL_READ_FRAMEBUFFER, source.get());
                const int pitch = (width - gap) / count;
                const int across = std::max(
                    1, std::min(pitch - gap, static_cast<int>((height - (2 * gap)) / aspect)));
                for (int i = 0; i < count; ++i) {
                  glFramebufferTexture(GL_READ_FRAMEBUFFER, GL_COLOR_ATTACHMENT0,
                                       dynamic_cast<const Texture&>(*images.begin()[i]).name(), 0);
                  const int left = gap + (i * pitch);
                  // Row 0 goes at the top, as in a dumped PNG.
                  glBlitFramebuffer(0, 0, static_cast<GLint>(size[0]), static_cast<GLint>(size[1]),
                                    left, height - gap, left + across,
                                    height - gap - std::max(1, static_cast<int>(across * aspect)),
                                    GL_COLOR_BUFFER_BIT, GL_NEAREST);
                }
                check("showing the images");
                if (++frames == 3) shown();
              });
}

}  // namespace cc::opengl
