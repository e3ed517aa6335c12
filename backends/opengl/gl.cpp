#include "backends/opengl/gl.hpp"

namespace cc::opengl {
namespace {

std::string& first_finding() {
  static std::string finding;
  return finding;
}

}  // namespace

std::size_t get_integer(GLenum name) {
  GLint64 value = 0;
  glGetInteger64v(name, &value);
  return static_cast<std::size_t>(value);
}

std::string get_string(GLenum name) { return reinterpret_cast<const char*>(glGetString(name)); }

bool has_extension(std::string_view name) {
  const std::size_t count = get_integer(GL_NUM_EXTENSIONS);
  for (GLuint index = 0; index < count; ++index) {
    if (name == reinterpret_cast<const char*>(glGetStringi(GL_EXTENSIONS, index))) return true;
  }
  return false;
}

void watch_debug_output() {
  glEnable(GL_DEBUG_OUTPUT);
  glEnable(GL_DEBUG_OUTPUT_SYNCHRONOUS);
  glDebugMessageCallback(
      [](GLenum source, GLenum type, GLuint, GLenum, GLsizei, const GLchar* message, const void*) {
        const bool fault = type == GL_DEBUG_TYPE_ERROR || type == GL_DEBUG_TYPE_UNDEFINED_BEHAVIOR;
        // A compiler's complaints are read from its log.
        if (fault && source != GL_DEBUG_SOURCE_SHADER_COMPILER && first_finding().empty())
          first_finding() = message;
      },
      nullptr);
}

void forget_errors() {
  glGetError();
  first_finding().clear();
}

void check(std::string_view doing) {
  const GLenum error = glGetError();
  const std::string finding = std::exchange(first_finding(), "");
  if (GLAD_GL_KHR_robustness != 0 && glGetGraphicsResetStatus() != GL_NO_ERROR)
    throw DeviceLost("the device was lost while {}", doing);
  if (error == GL_OUT_OF_MEMORY) throw Unsupported("the device ran out of memory while {}", doing);
  if (!finding.empty()) throw Error("OpenGL, while {}: {}", doing, finding);
  if (error != GL_NO_ERROR) throw Error("OpenGL error {:#x} while {}", error, doing);
}

}  // namespace cc::opengl
