#pragma once

#include "harness/report/document.hpp"
#include "harness/results/diff.hpp"

namespace cc {

Document diff_document(const Diff& diff);

}  // namespace cc
