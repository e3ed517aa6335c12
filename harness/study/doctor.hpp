#pragma once

#include <nlohmann/json_fwd.hpp>

#include "harness/measure/trial.hpp"
#include "harness/report/document.hpp"

namespace cc {

struct Finding {
  std::string test;
  /// "ok"; "beware" of how the driver behaves; "unsupported"; or "failed" if the test did not end.
  std::string status = "ok";
  std::string verdict;
  Figures figures;
  Table table;
};

void to_json(nlohmann::json& json, const Finding& finding);

/// Runs every self-test, each in a process of its own.
std::vector<Finding> examine(const Backend& backend, const DeviceInfo& info,
                             const RunOptions& options);

void add_findings(Document& document, const std::vector<Finding>& findings);

}  // namespace cc
