// What every file of the OpenGL back end needs: a move-only owner for object names, queries of the
// current context, and error checks that throw.
#pragma once

#include <glad/gl.h>

#include <string>
#include <string_view>
#include <utility>

#include "backends/backend.hpp"
#include "backends/opengl/api.hpp"
#include "support/error.hpp"

namespace cc::opengl {

/// Owns an object's name.
class Handle {
public:
  Handle(GLuint name, void (*destroy)(GLuint)) : name_(name), destroy_(destroy) {}
  Handle(Handle&& other) noexcept
      : name_(std::exchange(other.name_, 0)), destroy_(other.destroy_) {}
  Handle& operator=(Handle&& other) noexcept {
    std::swap(name_, other.name_);
    std::swap(destroy_, other.destroy_);
    return *this;
  }
  ~Handle() {
    if (name_ != 0) destroy_(name_);
  }

  GLuint get() const { return name_; }

private:
  GLuint name_;
  void (*destroy_)(GLuint);
};

/// One name from a function such as glGenBuffers.
inline GLuint generate(void (*function)(GLsizei, GLuint*)) {
  GLuint name = 0;
  function(1, &name);
  return name;
}

std::size_t get_integer(GLenum name);
std::string get_string(GLenum name);
bool has_extension(std::string_view name);

/// From now on check() also throws the driver's debug messages about errors.
void watch_debug_output();

/// Throws if the context has been lost or has recorded an error.
void check(std::string_view doing);

/// Clears what `check` would find, after a refusal that is reported in another way.
void forget_errors();

}  // namespace cc::opengl
