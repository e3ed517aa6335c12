#include "harness/study/doctor.hpp"

#include "harness/measure/errand.hpp"
#include "harness/results/json.hpp"
#include "harness/study/self_tests.hpp"
#include "support/error.hpp"

namespace cc {
namespace {

Finding read_finding(const Json& json) {
  return {.test = json.at("test"),
          .status = json.at("status"),
          .verdict = json.at("verdict"),
          .figures = json.at("figures"),
          .table = {.header = json.at("columns"), .lines = json.at("table")}};
}

}  // namespace

void to_json(Json& json, const Finding& finding) {
  Figures finite = finding.figures;
  std::erase_if(finite, [](const auto& figure) { return !std::isfinite(figure.second); });
  json = {
      {"test", finding.test}, {"status", finding.status},        {"verdict", finding.verdict},
      {"figures", finite},    {"columns", finding.table.header}, {"table", finding.table.lines}};
}

std::vector<Finding> examine(const Backend& backend, const DeviceInfo& info,
                             const RunOptions& options) {
  std::vector<Finding> findings;
  for (const SelfTest& test : self_tests()) {
    const Outcome outcome =
        Errand([&](const SendLine& send) {
          try {
            Station station(backend, info, options.device);
            for (const Finding& finding : test.run(station)) send(dump(finding));
          } catch (const Unsupported& error) {
            send(
                dump(Finding{.test = test.name, .status = "unsupported", .verdict = error.what()}));
          }
        }).wait(options.timeout);
    for (const std::string& line : outcome.lines)
      findings.push_back(read_finding(Json::parse(line)));
    if (!outcome.failure.empty())
      findings.push_back({.test = test.name, .status = "failed", .verdict = outcome.failure});
  }
  return findings;
}

void add_findings(Document& document, const std::vector<Finding>& findings) {
  for (const Finding& finding : findings) {
    document.text(fmt::format("[{}] {}: {}", finding.status, finding.test, finding.verdict));
    document.table(finding.table);
  }
}

}  // namespace cc
