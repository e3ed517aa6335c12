// Reads and writes results files. They are Google Benchmark's JSON with more keys, and
// docs/results.schema.json describes them.
#pragma once

#include "harness/peak/physical_device.hpp"
#include "harness/results/row.hpp"
#include "support/os/files.hpp"

namespace cc {

inline constexpr int schema_version = 1;

/// What one run measured.
struct Results {
  Path file;  ///< Where it was read from.
  std::string date;
  std::string tool_version;
  std::string command;
  bool interrupted = false;  ///< The run was stopped early, so cases may be missing.
  std::vector<PhysicalDevice> devices;
  std::vector<Row> rows;

  const PhysicalDevice& device_of(const Row& row) const;
};

struct WriteOptions {
  bool anonymous = false;       ///< Leaves out the host name, paths, UUIDs and PCI addresses.
  bool row_per_sample = false;  ///< As under --benchmark_repetitions, with aggregates.
};

/// The text of a results file. The date and the rest of Google Benchmark's context are of now.
std::string format_results(const Results& results, const WriteOptions& options);

/// Throws InputError with the file and the cause.
Results parse_results(const std::string& text, const Path& file);

/// Files, and the .json files anywhere under folders. Throws InputError.
std::vector<Results> read_results(const std::vector<Path>& paths);

}  // namespace cc
