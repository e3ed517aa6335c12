// A Row is the outcome of one case: what ran, whether it was right, and its times and rates. A
// worker fills it in, and every table, file and chart is made from rows. docs/results.schema.json
// describes each member.
#pragma once

#include <cmath>

#include "backends/device.hpp"
#include "harness/workload/workload.hpp"

namespace cc {

enum class Status : std::uint8_t { ok, unsupported, wrong, failed };
constexpr auto spellings(Status) { return std::array{"ok", "unsupported", "wrong", "failed"}; }

enum class CheckedAgainst : std::uint8_t {
  nothing,
  reference,
  expect,
  other_apis,
  first_variant,
  interpreter
};
constexpr auto spellings(CheckedAgainst) {
  return std::array{"nothing", "reference", "expect", "other-apis", "first-variant", "interpreter"};
}

enum class Clock : std::uint8_t { device, host };
constexpr auto spellings(Clock) { return std::array{"device", "host"}; }

enum class Roof : std::uint8_t { compute, memory };
constexpr auto spellings(Roof) { return std::array{"compute", "memory"}; }

/// Whether `[cost]` gave a row's work, or the interpreter counted it.
enum class CostSource : std::uint8_t { declared, counted };
constexpr auto spellings(CostSource) { return std::array{"declared", "counted"}; }

/// Where the bytes move.
enum class MemoryLevel : std::uint8_t { device, cache, shared, host };
constexpr auto spellings(MemoryLevel) { return std::array{"device", "cache", "shared", "host"}; }

/// What held an image: one of the API's own, or a buffer that the kernel converts and filters.
enum class ImageForm : std::uint8_t { native, buffer };
constexpr auto spellings(ImageForm) { return std::array{"native", "buffer"}; }

using Figures = std::map<std::string, double>;

/// What was set or swept.
struct Requested {
  Params params;
  AxisValues axes;
  bool quick = false;
  auto operator<=>(const Requested&) const = default;
};

/// How a job's code reached the driver.
struct Routes {
  bool ported = false;       ///< Some of it is the user's own version for this API.
  std::vector<Route> taken;  ///< None where it has only transfers.
  bool operator==(const Routes&) const = default;
};

/// Times that are spent once.
struct Phases {
  std::optional<double> front_end;
  std::optional<double> optimise;
  std::optional<double> driver;
  std::optional<double> upload;
  std::optional<double> first_iteration;
  std::optional<double> read_back;
};

/// Samples of an iteration that was taken apart.
struct Parts {
  std::map<std::string, std::vector<double>> passes;  ///< By label.
  std::vector<double> barriers;
  std::vector<double> without_barriers;  ///< The median iteration, less each of those.
};

/// Values that the tuner tried. It has a time or a rejection once it has been tried.
struct Candidate {
  Params values;
  std::optional<double> time;  ///< The least of its samples, in nanoseconds.
  double work = 1;             ///< Its `[cost]`, which may follow the values.
  std::string rejection;

  double score() const { return time ? *time / work : HUGE_VAL; }
  bool operator==(const Candidate&) const = default;
};

/// Which case a row is of: what ran, where, and with which settings.
struct RowIdentity {
  std::string name;
  std::string workload;
  std::string workload_hash;
  std::string about;  ///< The workload's description.
  std::string api;
  std::string device;
  Params params;
  AxisValues axes;
  Requested requested;
  std::string variant;
  std::string
      first_variant;  ///< Set in the rows of the other variants, which are compared with it.
  Params tuned;
  std::vector<std::string> real_tunables;  ///< The tunables whose defines have a decimal point.

  /// Such a row did not run the shaders that the others ran, so it says nothing of its API.
  bool is_own_kernel() const { return requested.axes.contains(own_kernel_axis); }
};

/// Whether the case ran and gave the right outputs.
struct RowVerdict {
  Status status = Status::ok;
  std::string reason;
  /// The part of the reason that says what was seen, if the rest says who is to blame.
  std::string symptom;
  bool capture_fault = false;    ///< The driver that recorded it does not reproduce it.
  std::string first_difference;  ///< A sentence that names the first pass whose results differ.
  std::string shader_fault;      ///< The checker's finding, if that explains the status.
  /// The lines of findings that do not explain it, as "file:line", or "file" for all in a shader.
  std::vector<std::string> unrelated_findings;
  CheckedAgainst checked_against = CheckedAgainst::nothing;
  std::vector<std::string> unchecked;  ///< The written resources that nothing could verify.
  bool disputed = false;               ///< The cases differ, and none of them can be blamed.
  bool idle = false;                   ///< No work was seen to be done, so the row has no rate.
  bool other_outputs =
      false;  ///< This variant's parameters ask for other outputs than the first's.
  std::vector<std::string> warnings;

  bool ok() const { return status == Status::ok; }
  bool is_fault() const { return status == Status::wrong || status == Status::failed; }
  /// Whether its time may be compared with others.
  bool did_work() const { return ok() && !idle; }
};

/// What the driver made of the workload.
struct RowCode {
  std::optional<Routes> route;
  std::map<std::string, ImageForm> images;
  std::optional<double> spirv_bytes;
  Figures statistics;                           ///< Under the driver's own names.
  std::map<std::string, std::string> barriers;  ///< By the passes that they lie between.
};

/// Times are in nanoseconds. All but the compile time and the phases are per iteration.
struct RowTiming {
  std::optional<Clock> timer;
  std::optional<double> timer_period;
  std::optional<double> timer_bits;
  std::size_t iterations = 0;  ///< In each sample.
  std::vector<double> samples;
  std::optional<double> wall_time;
  std::optional<double> issue_time;
  std::optional<double> compile_time;
  std::optional<double> clock_mhz;
  Phases phases;
  Parts parts;
  std::vector<Candidate> tuning;  ///< From `compare tune`, in the order that they were tried.
  /// The resources that were reset before each iteration, although the workload did not ask.
  std::vector<std::string> restored;
  /// This variant's difference in speed from the first did not repeat when both were rebuilt.
  bool unconfirmed = false;

  /// The median sample.
  double time() const;
};

/// The work of one iteration, the rates that follow from it, and the peaks beside them.
struct RowRates {
  std::optional<CostSource> cost;
  /// How far counted work may be out, as a share of it, where it comes from a sample.
  std::optional<double> count_error;
  Figures flops_by_precision;  ///< Only counted work has these.
  /// The interpreter's count of whichever of the two a `[cost]` leaves out. Only rooflines use it.
  std::optional<double> counted_flops;
  std::optional<double> counted_bytes;
  std::optional<Precision> precision;
  std::optional<double> flops;
  std::optional<double> bytes;
  std::optional<double> working_set;
  std::optional<double> steps;
  std::string step;
  std::optional<double> items;

  std::optional<double> gflops;
  std::optional<double> gbps;
  std::optional<double> items_per_second;
  std::optional<double> joules;
  std::optional<double> watts;
  std::optional<double> peak_gflops;
  std::optional<double> peak_gbps;
  std::optional<double> percent_of_peak;
  std::optional<Roof> bound;
  std::optional<MemoryLevel> memory;
};

struct Row : RowIdentity, RowVerdict, RowCode, RowTiming, RowRates {};

/// One trial's rows.
using Rows = std::vector<Row>;

/// The time for the same work, as a multiple of the best candidate's; nothing if it was rejected.
std::optional<double> ratio_to_best(const Candidate& candidate, const std::vector<Candidate>& all);

/// "port, spirv", or "transfer".
std::string name_of(const Routes& routes);

}  // namespace cc
