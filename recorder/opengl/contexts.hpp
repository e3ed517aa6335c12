// Tracks the recorded program's OpenGL contexts, and keeps the recorder's own calls from showing in
// the program's errors and debug output.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include "recorder/opengl/lookup.hpp"
#include "support/non_copyable.hpp"

namespace cc::recorder {

/// The calling thread's, or null. Each window system's folder implements this.
void* current_context();

/// Notes that a context has been created, or now shares another's objects. Returns `context`.
void* note_context(void* context, void* shared);

/// An object's name, with the number of the contexts that share it.
using SharedName = std::pair<std::size_t, GLuint>;

/// In the current context.
SharedName shared_name(GLuint name);

bool is_opengl_es();

std::string label_of(GLenum kind, GLuint name);

/// While one lives, the recorder's calls leave the program no error and send it no message.
class QuietCalls : NonCopyable {
public:
  QuietCalls();
  ~QuietCalls() override;

  /// Whether the program's calls have failed since the last one of these. It still learns of that.
  bool has_program_failed() const { return has_program_failed_; }

private:
  bool has_program_failed_ = false;
  bool had_messages_ = false;
};

/// Whether a call of the recorder's has failed since this was last asked.
bool has_failed();

}  // namespace cc::recorder
