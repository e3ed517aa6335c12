// The tables that `compare diff` and --watch print.
#pragma once

#include "harness/report/text/document.hpp"
#include "harness/results/diff.hpp"

namespace cc {

Document diff_document(const Diff& diff);

/// The latest run of a watch, against its first and the one before.
Document watch_document(const Diff& from_first, const Diff& from_last);

}  // namespace cc
