// The work of the two OpenGL programs that the recorder's tests run. Frame N dispatches N
// workgroups that add N to a buffer, for N from 2 to 4. The first argument chooses how the program
// ends.
#pragma once

#include <glad/gl.h>

#include <array>
#include <cstdio>
#include <functional>
#include <string>

#include "support/os/windows/win32.hpp"

/// `swaps` is how many frames have ended already.
inline int run_frames(const std::string& ending, GLuint swaps, const std::function<void()>& swap) {
  const char* source = R"(#version 430
layout(local_size_x = 8) in;
layout(std430, binding = 0) buffer Sums { uint sums[]; };
layout(location = 0) uniform uint added;
void main() { sums[gl_GlobalInvocationID.x] += added; }
)";
  const GLuint program = glCreateProgram();
  const GLuint shader = glCreateShader(GL_COMPUTE_SHADER);
  glShaderSource(shader, 1, &source, nullptr);
  glCompileShader(shader);
  glAttachShader(program, shader);
  glLinkProgram(program);
  glUseProgram(program);
  std::array<GLuint, 64> sums{};
  GLuint buffer = 0;
  glGenBuffers(1, &buffer);
  glBindBufferBase(GL_SHADER_STORAGE_BUFFER, 0, buffer);
  glBufferData(GL_SHADER_STORAGE_BUFFER, sizeof(sums), sums.data(), GL_DYNAMIC_DRAW);
  // Windows keeps this name for a device.
  glObjectLabel(GL_BUFFER, buffer, -1, "aux");
  for (GLuint frame = swaps + 1; frame <= 4; ++frame) {
    glUniform1ui(0, frame);
    if (frame > 1) glDispatchCompute(frame, 1, 1);
    glMemoryBarrier(GL_ALL_BARRIER_BITS);
    if (frame < 4) swap();
  }
  glGetBufferSubData(GL_SHADER_STORAGE_BUFFER, 0, sizeof(sums), sums.data());
  std::printf("%u", sums[0]);
  std::fflush(stdout);
  if (ending == "terminate") TerminateProcess(GetCurrentProcess(), 0);
  if (ending == "crash") {
    SetErrorMode(SEM_NOGPFAULTERRORBOX);
    RaiseException(STATUS_ACCESS_VIOLATION, EXCEPTION_NONCONTINUABLE, 0, nullptr);
  }
  if (ending == "wait") Sleep(INFINITE);
  return glGetError() == GL_NO_ERROR ? 0 : 1;
}
