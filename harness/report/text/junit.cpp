#include "harness/report/text/junit.hpp"

#include <fmt/format.h>

#include <numeric>

#include "harness/report/text/document.hpp"
#include "harness/results/json.hpp"

namespace cc {
namespace {

using TestOutcome = JunitTest::Outcome;

JunitTest case_test(const ReportedWorkload& workload, const ReportedCase& each) {
  const Row& row = *each.row;
  JunitTest test{
      .group = workload.label, .name = row.name, .message = row.reason, .output = each.notes};
  if (!row.ok()) {
    test.outcome = row.status == Status::wrong    ? TestOutcome::failure
                   : row.status == Status::failed ? TestOutcome::error
                                                  : TestOutcome::skipped;
    return test;
  }
  test.seconds = 1e-9 * static_cast<double>(row.iterations) *
                 std::reduce(row.samples.begin(), row.samples.end());
  test.output.insert(test.output.begin(), marked_summary(each, workload.measure));
  for (const auto* comparison : {&each.against_variant, &each.against_api}) {
    if (*comparison) test.output.push_back((*comparison)->text);
  }
  if (row.checked_against == CheckedAgainst::nothing) {
    test.outcome = row.first_variant.empty() ? TestOutcome::skipped : TestOutcome::error;
    test.message = "It was timed, but no output could be checked.";
  }
  return test;
}

std::string test_element(const JunitTest& test) {
  std::string xml = fmt::format(R"(<testcase classname="{}" name="{}" time="{:.6f}")",
                                markup_text(test.group), markup_text(test.name), test.seconds);
  if (!test.location.file.empty())
    xml += fmt::format(R"( file="{}")", markup_text(test.location.file));
  if (test.location.line != 0) xml += fmt::format(R"( line="{}")", test.location.line);
  xml += ">";
  if (test.outcome != TestOutcome::passed)
    xml += fmt::format(R"(<{0} message="{1}">{1}</{0}>)",
                       test.outcome == TestOutcome::skipped   ? "skipped"
                       : test.outcome == TestOutcome::failure ? "failure"
                                                              : "error",
                       markup_text(test.message));
  std::string output;
  for (const std::string& line : test.output) output += markup_text(line) + "\n";
  return xml + (output.empty() ? "" : "<system-out>" + output + "</system-out>") + "</testcase>\n";
}

}  // namespace

std::vector<JunitTest> case_tests(const Report& report) {
  std::vector<JunitTest> tests;
  std::map<std::string, bool> has_outcome;  // By variant.
  report.for_each_case(
      [&](const ReportedWorkload& workload, const auto&, const ReportedCase& each) {
        tests.push_back(case_test(workload, each));
        has_outcome[each.row->variant] |= each.row->status != Status::unsupported;
      });
  for (const auto& [variant, has_one] : has_outcome) {
    if (!has_one)
      tests.push_back({.group = "run",
                       .name = variant.empty() ? "any case" : variant,
                       .outcome = TestOutcome::error,
                       .message = "Every case is unsupported, so nothing ran."});
  }
  if (std::ranges::any_of(report.devices,
                          [](const ReportedDevice& each) { return each.results->interrupted; }))
    tests.push_back({.group = "run",
                     .name = "every case",
                     .outcome = TestOutcome::error,
                     .message = "The run was interrupted, so cases may be missing."});
  return tests;
}

std::string junit_xml(const std::string& command, const std::vector<JunitTest>& tests) {
  const auto count = [&](TestOutcome outcome) {
    return std::ranges::count(tests, outcome, &JunitTest::outcome);
  };
  double seconds = 0;
  std::string elements;
  for (const JunitTest& test : tests) {
    seconds += test.seconds;
    elements += test_element(test);
  }
  const std::string totals =
      fmt::format(R"(tests="{}" failures="{}" errors="{}" time="{:.3f}")", tests.size(),
                  count(TestOutcome::failure), count(TestOutcome::error), seconds);
  const std::string xml = fmt::format(R"(<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="compute-compare" {0}>
<testsuite name="compare {1}" {0} skipped="{2}">
{3}</testsuite>
</testsuites>
)",
                                      totals, command, count(TestOutcome::skipped), elements);
  // Parsers refuse bytes that are not UTF-8, as in a file's name. The JSON writer replaces them.
  return Json::parse(dump(xml));
}

}  // namespace cc
