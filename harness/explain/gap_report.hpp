// Words the gaps between APIs, for the documents and the JSON of both `port` and `profile`.
#pragma once

#include "harness/explain/api_gaps.hpp"
#include "harness/report/text/document.hpp"
#include "harness/results/json.hpp"

namespace cc {

/// How large the gap is, and the rewrite that helps most, if any does.
std::string gap_summary(const ApiGap& gap);

void add_api_gaps(Document& document, const std::vector<ApiGap>& gaps);

Json api_gaps_json(const std::vector<ApiGap>& gaps);

}  // namespace cc
