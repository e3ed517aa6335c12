// Small experiments that test a driver's timer, barriers, loops and arithmetic. `compare doctor`
// runs each in a worker of its own. Their shaders are in this folder.
#pragma once

#include "harness/execute/device_session.hpp"
#include "harness/results/row.hpp"

namespace cc {

/// What a self-test learnt of a driver.
struct Finding {
  /// `beware` is of how the driver behaves; `failed` means that the test did not end.
  enum class Status : std::uint8_t { ok, beware, unsupported, failed };

  std::string test;
  Status status = Status::ok;
  std::string verdict;
  Figures figures;
  std::vector<std::string> columns;
  std::vector<std::vector<std::string>> table;
};

constexpr auto spellings(Finding::Status) {
  return std::array{"ok", "beware", "unsupported", "failed"};
}

struct SelfTest {
  const char* name;
  std::vector<Finding> (*run)(DeviceSession&);
};

std::span<const SelfTest> self_tests();

}  // namespace cc
