// An OpenGL program that links opengl32.dll and gdi32.dll.

#include "tests/system/windows/programs/frames.hpp"

int main(int argc, char** argv) {
  HDC surface = GetDC(
      CreateWindowW(L"STATIC", L"", WS_POPUP, 0, 0, 64, 64, nullptr, nullptr, nullptr, nullptr));
  const PIXELFORMATDESCRIPTOR format{
      .nSize = sizeof(PIXELFORMATDESCRIPTOR),
      .nVersion = 1,
      .dwFlags = PFD_DRAW_TO_WINDOW | PFD_SUPPORT_OPENGL | PFD_DOUBLEBUFFER};
  SetPixelFormat(surface, ChoosePixelFormat(surface, &format), &format);
  if (wglMakeCurrent(surface, wglCreateContext(surface)) == FALSE) return 2;
  gladLoadGL([](const char* name) {
    const PROC found = wglGetProcAddress(name);
    return reinterpret_cast<GLADapiproc>(
        found != nullptr ? found : GetProcAddress(GetModuleHandleW(L"opengl32.dll"), name));
  });
  return run_frames(argc > 1 ? argv[1] : "", 0, [&] { SwapBuffers(surface); });
}
