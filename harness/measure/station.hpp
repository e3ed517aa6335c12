#pragma once

#include <deque>

#include "backends/backend.hpp"
#include "harness/workload/job.hpp"

namespace cc {

struct Built {
  std::unique_ptr<Program> program;
  Seconds front_end_time{};
  Seconds build_time{};  ///< In the back end: optimising, translating and the driver's compiler.
};

/// An open device on one API, with what has been learnt of it and built for it.
class Station {
public:
  Station(const Backend& backend, const DeviceInfo& info, const DeviceOptions& options);

  const Backend& backend() const { return *backend_; }
  const DeviceInfo& info() const { return info_; }
  const DeviceOptions& options() const { return options_; }
  Device& device() { return *device_; }
  const DeviceTraits& traits() const { return device_->traits(); }

  /// Builds the program unless it has lately. Throws Unsupported if it passes a limit.
  std::shared_ptr<const Built> build(const ProgramSpec& spec);

  /// Once tested: what is wrong with the device's timer, or empty.
  std::optional<std::string> timer_fault;
  /// What NVML or cpuinfo says of the device.
  std::optional<DeviceInfo> monitor;
  /// The clock that it reached under load, if that is below its highest.
  std::optional<double> busy_clock_mhz;

private:
  const Backend* backend_;
  DeviceInfo info_;
  DeviceOptions options_;
  std::unique_ptr<Device> device_;
  std::deque<std::pair<ProgramSpec, std::shared_ptr<const Built>>> programs_;
};

/// Ticks between two timestamps of a counter that wraps after `valid_bits`.
std::uint64_t elapsed_ticks(std::uint64_t start, std::uint64_t end, unsigned valid_bits);

}  // namespace cc
