// The tables that `compare diff` and --watch print, and the tests that `diff` writes.
#pragma once

#include "harness/report/text/document.hpp"
#include "harness/report/text/junit.hpp"
#include "harness/results/diff.hpp"

namespace cc {

Document diff_document(const Diff& diff);

/// A test for each case, which fails if it would make --fail-above exit 1.
std::vector<JunitTest> diff_tests(const Diff& diff);

/// The latest run of a watch, against its first and the one before.
Document watch_document(const Diff& from_first, const Diff& from_last);

}  // namespace cc
