#pragma once

// One case's outcome. docs/results.schema.json describes each member.

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "harness/workload/expression.hpp"

namespace cc {

enum class Status : std::uint8_t { ok, unsupported, wrong, failed };

const std::vector<std::string>& status_names();

inline const std::string& name_of(Status status) {
  return status_names().at(static_cast<std::size_t>(status));
}

using Labels = std::map<std::string, std::string>;
using Figures = std::map<std::string, double>;

/// Times are in nanoseconds, and per iteration unless they are of compiling.
struct Row {
  std::string name;
  std::string workload;
  std::string workload_hash;
  std::string api;
  std::string device;
  Params params;
  Labels axes;
  Labels requested;  ///< The parameters and axes that were set or swept, and "quick".
  Params tuned;

  Status status = Status::ok;
  std::string reason;
  std::string checked_against;
  std::string route;
  std::vector<std::string> warnings;

  std::string timer;  ///< "device" or "host".
  std::optional<double> timer_period;
  std::optional<double> timer_bits;
  std::size_t iterations = 0;  ///< In each sample.
  std::vector<double> samples;
  std::optional<double> wall_time;
  std::optional<double> issue_time;
  std::optional<double> compile_time;
  std::optional<double> clock_mhz;

  std::string precision;
  std::optional<double> flops;
  std::optional<double> bytes;
  std::optional<double> working_set;
  std::optional<double> steps;
  std::string step;

  std::optional<double> gflops;
  std::optional<double> gbps;
  std::optional<double> peak_gflops;
  std::optional<double> peak_gbps;
  std::optional<double> percent_of_peak;
  std::string bound;
  std::string memory;  ///< Where the bytes move: "device", "cache", "shared" or "host".

  Figures phases;
  Figures statistics;
  std::map<std::string, std::vector<double>> parts;  ///< Samples of single passes.
  Labels barriers;                                   ///< By the passes that they lie between.

  bool ok() const { return status == Status::ok; }
  bool is_fault() const { return status == Status::wrong || status == Status::failed; }
  /// The median sample.
  double time() const;
};

/// Whether a key of `requested` is an axis rather than a parameter.
bool is_axis(const std::string& name);

}  // namespace cc
