// Writes JUnit XML, the format in which CI systems take test results. Each command that has a
// verdict turns it into a list of tests.
#pragma once

#include "harness/report/model/report.hpp"

namespace cc {

struct JunitTest {
  /// A failure is a wrong answer, and an error is the lack of any.
  enum class Outcome : std::uint8_t { passed, skipped, failure, error };

  std::string group;  ///< JUnit's class name. It is usually the workload.
  std::string name;
  Outcome outcome = Outcome::passed;
  std::string message;  ///< Why it did not pass.
  std::vector<std::string> output;
  SourceLocation location;
  double seconds = 0;
};

/// A test for each case. If a run would exit 1, at least one of them is a failure or an error.
std::vector<JunitTest> case_tests(const Report& report);

/// `command` names the suite.
std::string junit_xml(const std::string& command, const std::vector<JunitTest>& tests);

}  // namespace cc
