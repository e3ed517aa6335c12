// Words the comparison of two workloads: for the terminal, as JSON, as a page and as JUnit XML.
#pragma once

#include "harness/difference/workload_diff.hpp"
#include "harness/report/text/document.hpp"
#include "harness/results/row.hpp"

namespace cc {

struct DiffOutcome {
  std::array<std::string, 2> sides;
  WorkloadDiff diff;
  Rows rows;  ///< One for each side, if they agree.
};

Document workload_diff_document(const DiffOutcome& outcome);

std::string workload_diff_json(const DiffOutcome& outcome);

/// The passes side by side, and pictures of the images that differ.
std::string workload_diff_page(const DiffOutcome& outcome);

/// A test for each pass. Those after the first difference are skipped.
std::string workload_diff_junit(const DiffOutcome& outcome);

}  // namespace cc
