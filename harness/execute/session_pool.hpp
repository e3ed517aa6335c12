// Keeps devices open in a worker between trials, because opening a device takes longer than many
// trials do.
#pragma once

#include "harness/data/contents.hpp"
#include "harness/execute/device_session.hpp"
#include "harness/execute/trial.hpp"

namespace cc {

/// What a worker keeps from one trial to the next: an open device for each API, compiled shaders
/// and the host's memory.
class SessionPool : NonCopyable {
public:
  explicit SessionPool(DeviceOptions options) : options_(std::move(options)) {}

  /// Opens the trial's device if need be.
  DeviceSession& session(const Trial& trial, const Backend& backend);

  Contents& contents() { return contents_; }
  ShaderCache& shaders() { return shaders_; }

private:
  DeviceOptions options_;
  Contents contents_;
  ShaderCache shaders_;
  std::map<const Backend*, std::unique_ptr<DeviceSession>> sessions_;
};

}  // namespace cc
