// The table of candidates that `compare tune` prints.
#pragma once

#include "harness/report/text/document.hpp"
#include "harness/results/row.hpp"

namespace cc {

/// The row's candidates from the best to the rejected, and the winner in forms to paste; nothing if
/// it has none. `device` names it in the heading.
void add_tuning(Document& document, const Row& row, const std::string& device);

}  // namespace cc
