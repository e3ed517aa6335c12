// An OpenGL program that does not link opengl32.dll. GLFW's DLL loads that at run time.

#include "tests/system/windows/programs/frames.hpp"

// This needs glad's header before it.
#include <GLFW/glfw3.h>

int main(int argc, char** argv) {
  glfwInit();
  glfwWindowHint(GLFW_CONTEXT_VERSION_MAJOR, 4);
  glfwWindowHint(GLFW_CONTEXT_VERSION_MINOR, 3);
  glfwWindowHint(GLFW_OPENGL_PROFILE, GLFW_OPENGL_CORE_PROFILE);
  GLFWwindow* window = glfwCreateWindow(64, 64, "frames", nullptr, nullptr);
  if (window == nullptr) return 2;
  glfwMakeContextCurrent(window);
  gladLoadGL(glfwGetProcAddress);
  // GLFW swaps once as it opens a window.
  const int status = run_frames(argc > 1 ? argv[1] : "", 1, [&] { glfwSwapBuffers(window); });
  glfwTerminate();
  return status;
}
