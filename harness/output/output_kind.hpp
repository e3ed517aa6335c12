// The kinds of file that commands write, and how to recognise an earlier one by its contents.
// The output guard uses this to tell a stale output, which may be replaced, from a user's own
// file. A name proves nothing: notes.md may be a report, or a week of someone's writing.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace cc {

enum class OutputKind : std::uint8_t {
  workload,  ///< From `init`. It is written to be edited, so it never replaces anything.
  source,    ///< GLSL or OpenCL C from `emit`. It replaces only a source that is still sealed.
  results,
  port_json,
  profile_json,
  layout_json,
  text,
  markdown,
  csv,
  html,
  svg,
  junit,
  spirv,
  patch,
  npy,
  png
};

/// The kind of a report in the format that --format names.
OutputKind report_kind(std::string_view format);

/// Whether an output of that kind may replace a file that holds `contents`.
bool may_replace(OutputKind kind, std::string_view contents);

/// The end of a sentence that starts "FILE exists, and".
std::string why_not_replaced(OutputKind kind);

/// Generated source with a checksum as its last line, which shows later whether it was edited.
std::string sealed(std::string source);

}  // namespace cc
