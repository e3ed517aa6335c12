// The entry to one API. A Backend lists that API's devices and opens one as a Device. Only worker
// processes call these functions, because they load drivers.
#pragma once

#include <functional>
#include <span>

#include "backends/api.hpp"
#include "backends/device.hpp"
#include "backends/device_info.hpp"
#include "backends/driver_caches.hpp"

namespace cc {

struct DeviceOptions {
  Settings settings;  ///< The axes of Axis::Scope::context.
  DriverCaches caches;
  bool window = false;      ///< An API that can is to open a device with DeviceTraits::has_window.
  bool robust = false;      ///< Reads outside a buffer give zero, and writes there are dropped.
  bool validate = false;    ///< Validation layers and debug output; what they find is an Error.
  bool lists_code = false;  ///< Programs keep their assembly, where the driver gives it.
  bool operator==(const DeviceOptions&) const = default;
};

/// What runs one API. Making one of these loads nothing.
struct Backend {
  Api api;
  /// Throws Unsupported with the reason and the fix, rather than return nothing.
  std::function<std::vector<DeviceInfo>(const DeviceOptions&)> enumerate;
  std::function<std::unique_ptr<Device>(const DeviceInfo&, const DeviceOptions&)> open;
  /// A barrier in this API's own words.
  std::function<std::string(const Barrier&)> describe;
  /// Its drivers must be loaded before the other APIs', in a process that uses both.
  bool loads_first = false;
  const std::string& name() const { return api.name; }
};

/// The back ends in this build.
std::span<const Backend> all_backends();

/// Null for an unknown name.
const Backend* find_backend(std::span<const Backend> backends, std::string_view name);

}  // namespace cc
