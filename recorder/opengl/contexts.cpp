// Which contexts share objects, and the errors that each has yet to report.

#include "recorder/opengl/contexts.hpp"

#include <atomic>
#include <cstring>
#include <map>
#include <mutex>

#include "recorder/opengl/frame.hpp"

namespace cc::recorder {
namespace {

struct Contexts {
  std::mutex mutex;
  std::map<void*, std::size_t> groups;
  std::size_t created = 0;
  std::map<void*, std::vector<GLenum>> errors;
  std::atomic<bool> has_errors = false;
};

Contexts& contexts() {
  static auto& all = *new Contexts;
  return all;
}

std::vector<GLenum> take_errors() {
  // A lost context may report that for ever.
  constexpr std::size_t most = 8;
  std::vector<GLenum> errors;
  for (GLenum error = 0; errors.size() < most && (error = REAL(glGetError)()) != GL_NO_ERROR;)
    errors.push_back(error);
  return errors;
}

}  // namespace

void* note_context(void* context, void* shared) {
  if (context == nullptr) return context;
  frame_recorder().note_context();
  Contexts& all = contexts();
  const std::scoped_lock lock(all.mutex);
  all.groups[context] = shared == nullptr ? ++all.created : all.groups[shared];
  all.errors.erase(context);
  return context;
}

SharedName shared_name(GLuint name) {
  void* context = current_context();
  const std::scoped_lock lock(contexts().mutex);
  return {contexts().groups[context], name};
}

bool is_opengl_es() {
  const auto* version = reinterpret_cast<const char*>(REAL(glGetString)(GL_VERSION));
  return version != nullptr && std::string_view(version).starts_with("OpenGL ES");
}

std::string label_of(GLenum kind, GLuint name) {
  std::string label(256, '\0');
  REAL(glGetObjectLabel)(kind, name, static_cast<GLsizei>(label.size()), nullptr, label.data());
  label.resize(has_failed() ? 0 : std::strlen(label.c_str()));
  return label;
}

bool has_failed() { return !take_errors().empty(); }

QuietCalls::QuietCalls() {
  if (std::vector<GLenum> errors = take_errors(); !errors.empty()) {
    has_program_failed_ = true;
    void* context = current_context();
    const std::scoped_lock lock(contexts().mutex);
    // As in a driver, later errors are lost until the first is asked for.
    contexts().errors.try_emplace(context, std::move(errors));
    contexts().has_errors = true;
  }
  had_messages_ = REAL(glIsEnabled)(GL_DEBUG_OUTPUT) == GL_TRUE;
  if (had_messages_) REAL(glDisable)(GL_DEBUG_OUTPUT);
  has_failed();
}

// NOLINTNEXTLINE(bugprone-exception-escape): every OpenGL has those functions.
QuietCalls::~QuietCalls() {
  has_failed();
  if (had_messages_) REAL(glEnable)(GL_DEBUG_OUTPUT);
}

}  // namespace cc::recorder

extern "C" {

GLenum glGetError() {
  using namespace cc::recorder;
  const GLenum latest = REAL(glGetError)();
  Contexts& all = contexts();
  if (!all.has_errors) return latest;
  void* context = current_context();
  const std::scoped_lock lock(all.mutex);
  const auto kept = all.errors.find(context);
  if (kept == all.errors.end()) return latest;
  const GLenum first = kept->second.front();
  kept->second.erase(kept->second.begin());
  if (kept->second.empty()) all.errors.erase(kept);
  all.has_errors = !all.errors.empty();
  return first;
}
}
