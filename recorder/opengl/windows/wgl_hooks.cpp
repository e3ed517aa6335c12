#include "recorder/opengl/windows/wgl_hooks.hpp"

#include <array>

#include "recorder/opengl/contexts.hpp"
#include "recorder/opengl/frame.hpp"
#include "support/os/windows/win32.hpp"

// Windows's headers lack these two. They are declared only for their types.
HGLRC WINAPI wglCreateContextAttribsARB(HDC, HGLRC, const int*);
BOOL WINAPI wglSwapBuffers(HDC);

namespace cc::recorder {
namespace {

HGLRC WINAPI create_context(HDC surface) {
  return static_cast<HGLRC>(note_context(REAL(wglCreateContext)(surface), nullptr));
}

HGLRC WINAPI create_context_with(HDC surface, HGLRC shared, const int* attributes) {
  return static_cast<HGLRC>(
      note_context(REAL(wglCreateContextAttribsARB)(surface, shared, attributes), shared));
}

BOOL WINAPI share_lists(HGLRC owner, HGLRC sharer) {
  const BOOL is_shared = REAL(wglShareLists)(owner, sharer);
  if (is_shared != FALSE) note_context(sharer, owner);
  return is_shared;
}

BOOL WINAPI swap_through_gdi(HDC surface) {
  frame_recorder().note_swap();
  return REAL(SwapBuffers)(surface);
}

BOOL WINAPI swap_through_wgl(HDC surface) {
  frame_recorder().note_swap();
  return REAL(wglSwapBuffers)(surface);
}

BOOL WINAPI swap_layers(HDC surface, UINT planes) {
  if ((planes & WGL_SWAP_MAIN_PLANE) != 0) frame_recorder().note_swap();
  return REAL(wglSwapLayerBuffers)(surface, planes);
}

}  // namespace

void* current_context() { return REAL(wglGetCurrentContext)(); }

std::span<const NamedHook> wgl_hooks() {
  static const auto hooks = std::to_array<NamedHook>({
      {"wglCreateContext", reinterpret_cast<void*>(&create_context)},
      {"wglCreateContextAttribsARB", reinterpret_cast<void*>(&create_context_with)},
      {"wglShareLists", reinterpret_cast<void*>(&share_lists)},
      {"SwapBuffers", reinterpret_cast<void*>(&swap_through_gdi)},
      {"wglSwapBuffers", reinterpret_cast<void*>(&swap_through_wgl)},
      {"wglSwapLayerBuffers", reinterpret_cast<void*>(&swap_layers)},
  });
  return hooks;
}

}  // namespace cc::recorder
