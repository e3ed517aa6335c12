// The contexts of EGL and GLX.

#include "recorder/opengl/contexts.hpp"

#include <EGL/egl.h>

#include <array>
#include <atomic>

namespace cc::recorder {

void* current_context() {
  // A lookup is slow, so each is repeated only while neither function knows a context.
  static std::array<std::atomic<void*>, 2> getters = {};
  constexpr std::array names = {"eglGetCurrentContext", "glXGetCurrentContext"};
  for (const bool looks_up : {false, true}) {
    for (std::size_t i = 0; i < names.size(); ++i) {
      if (looks_up) getters.at(i) = find_real_function(names.at(i));
      const auto get = reinterpret_cast<void* (*)()>(getters.at(i).load());
      if (void* context = get == nullptr ? nullptr : get()) return context;
    }
  }
  return nullptr;
}

}  // namespace cc::recorder

extern "C" {

EGLContext eglCreateContext(EGLDisplay display, EGLConfig config, EGLContext shared,
                            const EGLint* attributes) {
  return cc::recorder::note_context(REAL(eglCreateContext)(display, config, shared, attributes),
                                    shared);
}

// GLX's handles are pointers too. Its header would bring in all of Xlib's.
void* glXCreateContext(void* display, void* visual, void* shared, int direct) {
  return cc::recorder::note_context(REAL(glXCreateContext)(display, visual, shared, direct),
                                    shared);
}

void* glXCreateNewContext(void* display, void* config, int type, void* shared, int direct) {
  return cc::recorder::note_context(
      REAL(glXCreateNewContext)(display, config, type, shared, direct), shared);
}

void* glXCreateContextAttribsARB(void* display, void* config, void* shared, int direct,
                                 const int* attributes) {
  return cc::recorder::note_context(
      REAL(glXCreateContextAttribsARB)(display, config, shared, direct, attributes), shared);
}
}
