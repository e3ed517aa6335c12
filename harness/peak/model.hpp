// Computes a device's theoretical peaks, as units x lanes x 2 x clock and bus width x data rate.
// The inputs come from the drivers, from peaks.toml and cards.toml, and from the user's overrides.
// Each figure keeps its formula and sources.
#pragma once

#include "harness/peak/physical_device.hpp"
#include "harness/workload/toml.hpp"

namespace cc {

/// The data files of architectures and cards, under a user's overrides.
class PeakModel {
public:
  /// `overrides` is the text of the user's `file`. Throws InputError.
  explicit PeakModel(const std::string& overrides = "", const std::string& file = "");

  /// Sets the device's architecture and peaks.
  void describe(PhysicalDevice& device) const;

  /// How the device's architecture runs shaders, by the keys of peaks.toml. Empty if it is unknown.
  std::map<std::string, double> execution_of(const PhysicalDevice& device) const;

private:
  Toml data_;
  Toml cards_;
  Toml overrides_;
};

}  // namespace cc
