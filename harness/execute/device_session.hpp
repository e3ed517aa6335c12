// An open device on one API. It caches the programs that were built for it, and turns its
// timestamps into times. A worker keeps one for each API from trial to trial.
#pragma once

#include <deque>

#include "backends/backend.hpp"
#include "harness/job/job.hpp"

namespace cc {

struct Elapsed {
  Seconds device{};
  Seconds host{};
  Seconds issue{};

  Elapsed& operator+=(const Elapsed& other) {
    return *this = {.device = device + other.device,
                    .host = host + other.host,
                    .issue = issue + other.issue};
  }
  Elapsed operator/(double count) const {
    return {.device = device / count, .host = host / count, .issue = issue / count};
  }
};

struct BuiltProgram {
  std::unique_ptr<Program> program;
  Seconds front_end_time{};
  std::string printed;   ///< By the driver as it compiled, with DeviceOptions::lists_code.
  Seconds build_time{};  ///< In the back end: optimising, translating and the driver's compiler.
};

/// An open device on one API, with what has been learnt of it and built for it.
class DeviceSession {
public:
  DeviceSession(const Backend& backend, const DeviceInfo& info, const DeviceOptions& options,
                ShaderCache& shaders);

  const Backend& backend() const { return *backend_; }
  const DeviceInfo& info() const { return info_; }
  const DeviceOptions& options() const { return options_; }
  Device& device() { return *device_; }
  const DeviceTraits& traits() const { return device_->traits(); }

  ShaderCache& shaders() const { return *shaders_; }

  /// One of the workloads in harness/probes, which test drivers rather than time them, with some
  /// of its parameters set.
  Job probe_job(const std::string& name, const Params& params = {});

  /// Builds the program unless it has lately. Throws Unsupported if it passes a limit.
  std::shared_ptr<const BuiltProgram> build(const ProgramSpec& spec);

  /// The next build() of any program goes to the driver again.
  void forget_programs() { programs_.clear(); }

  Elapsed run(Sequence& sequence, const Batch& batch) const;

  /// Once tested: what is wrong with the device's timer, or empty.
  std::optional<std::string> timer_fault;
  /// What NVML says of the device, if it knows it.
  std::optional<DeviceInfo> nvml;
  /// The clock that it reached under load, if that is below its highest.
  std::optional<double> busy_clock_mhz;

private:
  const Backend* backend_;
  ShaderCache* shaders_;
  std::map<std::string, Workload> probes_;
  DeviceInfo info_;
  DeviceOptions options_;
  std::unique_ptr<Device> device_;
  std::deque<std::pair<ProgramSpec, std::shared_ptr<const BuiltProgram>>> programs_;
};

/// Ticks between two timestamps of a counter that wraps after `valid_bits`.
std::uint64_t elapsed_ticks(std::uint64_t start, std::uint64_t end, unsigned valid_bits);

}  // namespace cc
