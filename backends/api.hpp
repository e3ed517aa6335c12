// Static facts about an API: its name, its options and the accuracy that its specification
// promises. They need no driver, so the command line and the reports can use them in every build.
#pragma once

#include <span>

#include "backends/axis.hpp"
#include "backends/device_info.hpp"
#include "support/os/platform.hpp"

namespace cc {

/// What is known of an API with no driver and no back end.
struct Api {
  struct Support {
    const Axis* axis = nullptr;
    AxisValues only_with;  ///< What other axes must be for it to change anything.
  };

  std::string name;   ///< "vulkan".
  std::string title;  ///< "Vulkan".
  std::vector<Support> axes;
  bool has_push_constants = false;
  /// What its specification promises for fp32 "division", "sqrt", "sin" and "exp".
  std::map<std::string, std::string> accuracy_bounds;
  /// What brings it to a GPU that lacks it. On Linux, that depends on the vendor ID.
  std::map<std::uint32_t, std::string> driver_hints;
  const char* windows_hint = install_windows_driver;

  std::string driver_hint(std::uint32_t vendor_id) const;

  /// Whether the axis of that name changes anything here, given the other settings.
  bool supports_axis(const std::string& axis, const Settings& settings = {}) const;
};

/// Built or not, so that options and reports are the same in every build.
std::span<const Api* const> known_apis();

/// Every axis of the APIs once, by scope.
std::vector<const Axis*> axes_of(std::span<const Api* const> apis);

}  // namespace cc
