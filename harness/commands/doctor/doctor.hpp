// Runs the self-tests for `compare doctor`, and formats what they found. harness/probes has the
// tests themselves.
#pragma once

#include "harness/isolate/isolated_task.hpp"
#include "harness/report/text/document.hpp"

namespace cc {

/// What the self-tests found of one API on one device.
struct Examination {
  const PhysicalDevice* device = nullptr;
  const Backend* backend = nullptr;
  std::vector<Finding> findings;
};

/// Runs every self-test, each in a worker of its own.
Examination examine(const Isolation& isolation, const PhysicalDevice& device,
                    const Backend& backend, const RunOptions& options);

Document doctor_document(const std::vector<Examination>& examinations);

std::string doctor_json(const std::vector<Examination>& examinations);

}  // namespace cc
