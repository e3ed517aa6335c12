// Formats a row's labels, rates and ratios. The terminal and every report use these functions, so a
// figure reads the same everywhere.
#pragma once

#include "harness/results/comparison.hpp"
#include "harness/results/results.hpp"

namespace cc {

/// "Vulkan"; an unknown API keeps its name.
std::string api_title(const std::string& api);

/// For sorting: the known APIs come first.
std::size_t api_place(const std::string& api);

/// The API and the axes that were asked for: "OpenGL gl-buffers:sparse".
std::string api_label(const Row& row);

/// That, and the variant if it is one.
std::string case_label(const Row& row);

/// The requested parameters, without axes: "n=1024 quick".
std::string point_label(const Row& row);

/// Those, the axes and the variant: all that tells a workload's cases on one API apart.
std::string setting_label(const Row& row);

/// "66,268", "12.4"; empty if unknown.
std::string format_rate(std::optional<double> rate);

/// "91.3%", with a "!" over 100; empty if unknown.
std::string format_share(std::optional<double> rate, std::optional<double> peak = 100);

/// The same, with "unknown" for a rate whose peak is unknown.
std::string share_or_unknown(std::optional<double> rate, std::optional<double> peak);

/// That for the row's GB/s, or "cached".
std::string memory_share(const Row& row);

struct Headline {
  double value = 0;
  std::string
      unit;  ///< "GFLOPS", "GOPS", "GB/s", "G items/s", "ns/load", or "ns" where there is no cost.

  bool is_time() const { return unit.starts_with("ns"); }
  std::string text() const;
};

/// What a headline counts.
enum class Measure : std::uint8_t { items, operations, bytes, time };

/// One for all of a workload's rows, so that they have one unit: its items, else its bytes if
/// memory is the only roof that binds, else its operations, else the time.
Measure measure_of(std::span<const Row* const> rows);

/// An ok row's one figure. It is a time if the row does not count that.
Headline headline(const Row& row, Measure measure);
Headline headline(const Row& row);

/// The headline's work for a joule, and the power: "213 GFLOP/J at 312 W". Empty if unmeasured.
std::string energy_note(const Row& row, Measure measure);

/// Says that the rates are of counted work, and how loose the count is. Empty for other rows.
std::string count_note(const Row& row);

/// The roof that binds it: "compute", "texture" or "memory". It is empty if that is unknown.
std::string bound_name(const Row& row);

/// " host" for a row that the host timed, else nothing.
std::string host_mark(const Row& row);

/// The status, or "differs" where no case is blamed.
std::string status_word(const Row& row);

/// "unchecked: a, b", or "unchecked" alone from a file that names none; empty if all was checked.
std::string unchecked_note(const Row& row);

/// "91.3%", "cached", or "peak unknown"; empty if no peak applies.
std::string share_of_peak(const Row& row);

/// Whether it has a share, and that is not so far over 100% that the peak must be wrong.
bool has_plausible_share(const Row& row);

/// The headline with its share of the peak and what is unchecked, or the status.
std::string summary_of(const Row& row, Measure measure);

/// "1 case", "2 cases".
std::string counted(std::size_t count, const std::string& noun);

/// "93.75%", for the interval of a row's median.
std::string format_coverage(const Row& row);

/// "1.19x +- 0.01", or "1.19x (1.04 to 1.60)".
std::string format_ratio(const Estimate& ratio);

/// "1.19x +- 0.01 faster", "level (0.995x to 1.008x)".
std::string format_change(const Change& change);

}  // namespace cc
