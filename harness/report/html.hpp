#pragma once

#include "harness/results/results.hpp"

namespace cc {

/// One page with its script, style and data inside it.
std::string html_report(const std::vector<Results>& all);

}  // namespace cc
