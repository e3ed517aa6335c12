// Reads the log of a GLSL compiler. Compilers number lines through the expanded text, so this maps
// them back to the user's files. For errors that have a known cause, it also says what to do.
#pragma once

#include "compiler/front/source.hpp"

namespace cc {

/// The first few errors in the log of glslang or of a driver, each with the user's file and line.
std::string locate_messages(const Source& source, const std::string& log);

// Each of these throws if glslang's log has the error that it is named for.

/// Gives the reason, if what glslang rejects is valid in OpenGL and has no form on the other APIs.
void refuse_what_only_opengl_has(const Source& source, const std::string& log);

/// Applications often define macros in front of a shader's text, so the user may need -D.
void refuse_missing_macro(const Source& source, const std::string& log);

/// Throws Unsupported. It is no fault of the user's, and the other workloads must still run.
void refuse_built_in_that_is_too_new(const Source& source, const std::string& log);

[[noreturn]] void refuse_link(const Source& source, const std::string& log);

}  // namespace cc
