#include "backends/opengl/gl.hpp"

namespace cc::opengl {
namespace {

/// Empties the context's debug log, and returns what came first.
std::string take_first_message() {
  std::string first;
  while (const std::size_t length = get_integer(GL_DEBUG_NEXT_LOGGED_MESSAGE_LENGTH)) {
    std::string message(length, '\0');
    if (glGetDebugMessageLog(1, static_cast<GLsizei>(length), nullptr, nullptr, nullptr, nullptr,
                             nullptr, message.data()) == 0)
      break;
    message.pop_back();
    if (first.empty()) first = message;
  }
  return first;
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
  glDebugMessageControl(GL_DONT_CARE, GL_DONT_CARE, GL_DONT_CARE, 0, nullptr, GL_FALSE);
  for (const GLenum type : {GL_DEBUG_TYPE_ERROR, GL_DEBUG_TYPE_UNDEFINED_BEHAVIOR})
    glDebugMessageControl(GL_DONT_CARE, type, GL_DONT_CARE, 0, nullptr, GL_TRUE);
  // A compiler's complaints are read from its own log.
  glDebugMessageControl(GL_DEBUG_SOURCE_SHADER_COMPILER, GL_DONT_CARE, GL_DONT_CARE, 0, nullptr,
                        GL_FALSE);
  take_first_message();
}

void forget_errors() {
  glGetError();
  take_first_message();
}

void check(std::string_view doing) {
  const GLenum error = glGetError();
  if (GLAD_GL_KHR_robustness != 0 && glGetGraphicsResetStatus() != GL_NO_ERROR)
    throw DeviceLost("the device was lost while {}", doing);
  const std::string finding = take_first_message();
  if (error == GL_OUT_OF_MEMORY) throw Unsupported("the device ran out of memory while {}", doing);
  if (!finding.empty()) throw Error("OpenGL, while {}: {}", doing, finding);
  if (error != GL_NO_ERROR) throw Error("OpenGL error {:#x} while {}", error, doing);
}

}  // namespace cc::opengl
