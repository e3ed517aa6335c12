// A frame ends at a swap, or with the program.

#include <EGL/egl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cstdlib>

#include "recorder/opengl/frame.hpp"
#include "recorder/opengl/lookup.hpp"

using cc::recorder::frame_recorder;

namespace {

/// Before the program can clear its environment, or fork.
[[gnu::constructor]] void at_start() { frame_recorder(); }

[[gnu::destructor]] void at_end() { frame_recorder().note_exit(); }

}  // namespace

extern "C" {

void _exit(int status) {
  at_end();
  while (true) syscall(SYS_exit_group, status);
}

void _Exit(int status) noexcept { _exit(status); }

void glXSwapBuffers(void* display, unsigned long drawable) {
  frame_recorder().note_swap();
  REAL(glXSwapBuffers)(display, drawable);
}

EGLBoolean eglSwapBuffers(EGLDisplay display, EGLSurface surface) {
  frame_recorder().note_swap();
  return REAL(eglSwapBuffers)(display, surface);
}

EGLBoolean eglSwapBuffersWithDamageKHR(EGLDisplay display, EGLSurface surface, const EGLint* boxes,
                                       EGLint count) {
  frame_recorder().note_swap();
  return REAL(eglSwapBuffersWithDamageKHR)(display, surface, boxes, count);
}

EGLBoolean eglSwapBuffersWithDamageEXT(EGLDisplay display, EGLSurface surface, const EGLint* boxes,
                                       EGLint count) {
  frame_recorder().note_swap();
  return REAL(eglSwapBuffersWithDamageEXT)(display, surface, boxes, count);
}
}
