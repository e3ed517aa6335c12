// Finds the parts of an output that a job never writes, which is what a grid that is too small or a
// wrong uniform looks like. Every API leaves them alike, so comparing APIs cannot show it.
// A value that did not change may still have been written, as a zero over a zero is. So the job is
// run a second time over other contents, and only what neither run changes counts as unwritten.
#pragma once

#include "harness/verify/verify.hpp"

namespace cc {

/// Notes in the verdict whether a written resource is unchanged, or deserves a second run.
void note_changes(LoadedJob& loaded, const Resource& resource, const Bytes& found,
                  Verification& verdict);

/// Makes that second run, and gives the verdict its warnings and its `poison_left`. Returns the
/// resources of which nothing at all was seen to be written.
std::set<std::string> find_unwritten(LoadedJob& loaded, Verification& verdict);

}  // namespace cc
