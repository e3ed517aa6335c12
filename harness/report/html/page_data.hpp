// The data that the report's scripts lay out: every text, chart and sort key, already worded, for
// every choice of the filters.
#pragma once

#include "harness/report/model/report.hpp"
#include "harness/results/json.hpp"

namespace cc {

Json page_data(const Report& report);

}  // namespace cc
