#pragma once

#include "compiler/front/source.hpp"

namespace cc {

/// Something that drivers accept, and that the specification or glslang does not.
struct Leniency {
  std::string where;
  std::string text;
  bool operator==(const Leniency&) const = default;
};

/// Rewrites what the first error in glslang's `log` is about, if that is a leniency, and notes it.
/// Lines keep their numbers. Returns whether it changed anything.
bool mend_leniency(Source& source, const std::string& log, std::vector<Leniency>& found);

}  // namespace cc
