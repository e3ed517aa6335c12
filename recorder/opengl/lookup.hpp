// Finds the driver's real OpenGL functions. The recorder defines functions of the same names, so it
// must call the driver's through REAL(). The folders posix/ and windows/ have the rest: how the
// program's calls get to the recorder, and the hooks of each window system.
#pragma once

#include <GL/glcorearb.h>

#include <span>

#include "support/error.hpp"

namespace cc::recorder {

/// Keeps what a lookup by the program has found. It may be in a library that no other way reaches,
/// or be called when no context is current.
void remember_function(const char* name, void* function);

/// Null if the program has not looked it up.
void* remembered_function(const char* name);

struct NamedHook {
  const char* name;
  void* hook;
};

/// The recorder's OpenGL functions, which generate_exports.py lists.
std::span<const NamedHook> opengl_hooks();

/// Null if no library that the program has loaded has it.
void* find_real_function(const char* name);

/// Throws Unsupported rather than return null.
void* real_function(const char* name);

/// The real function of that name, even where the recorder has one.
#define REAL(name)                                                                 \
  ([] {                                                                            \
    static const auto function =                                                   \
        reinterpret_cast<decltype(&::name)>(::cc::recorder::real_function(#name)); \
    return function;                                                               \
  }())

/// The function that the program called, which may be an alias of the one that a hook is named for.
template <typename Function>
struct Call {
  const char* name;
  Function* real;
};

inline GLint integer(GLenum name) {
  GLint value = 0;
  REAL(glGetIntegerv)(name, &value);
  return value;
}

inline GLint64 indexed_integer(GLenum name, GLuint index) {
  GLint64 value = 0;
  REAL(glGetInteger64i_v)(name, index, &value);
  return value;
}

}  // namespace cc::recorder
