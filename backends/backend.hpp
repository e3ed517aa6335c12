#pragma once

#include <functional>
#include <span>

#include "backends/device.hpp"
#include "backends/device_info.hpp"

namespace cc {

enum class GlContext : std::uint8_t { automatic, egl, glfw };

struct DeviceOptions {
  GlContext gl_context = GlContext::automatic;
  bool robust = false;    ///< Reads outside a buffer give zero, and writes there are dropped.
  bool validate = false;  ///< Validation layers and debug output; what they find is an Error.
  bool operator==(const DeviceOptions&) const = default;
};

/// One API. Making one of these loads nothing.
struct Backend {
  std::string name;  ///< Its title in lower case: "vulkan".
  /// Whether an axis changes anything here, given the other settings.
  std::function<bool(const std::string& axis, const Settings&)> heeds;
  /// Throws Unsupported with the reason and the fix, rather than return nothing.
  std::function<std::vector<DeviceInfo>(const DeviceOptions&)> enumerate;
  std::function<std::unique_ptr<Device>(const DeviceInfo&, const DeviceOptions&)> open;
  /// A barrier in this API's own words.
  std::function<std::string(const Barrier&)> describe;
  /// The accuracy that its specification promises for fp32 "division", "sqrt", "sin" and "exp".
  std::map<std::string, std::string> promises;
};

/// The back ends in this build.
std::span<const Backend> all_backends();

/// "Vulkan" and the rest, built or not, so that a report reads the same in every build.
std::span<const char* const> api_titles();

/// Null for an unknown name.
const Backend* find_backend(std::span<const Backend> backends, std::string_view name);

}  // namespace cc
