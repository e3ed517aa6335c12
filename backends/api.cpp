#include "backends/api.hpp"

#include "support/text.hpp"

namespace cc {

bool Api::supports_axis(const std::string& axis, const Settings& settings) const {
  return std::ranges::any_of(axes, [&](const Support& support) {
    return support.axis->name == axis && std::ranges::includes(settings.values, support.only_with);
  });
}

std::string Api::driver_hint(std::uint32_t vendor_id) const {
  const auto found = driver_hints.find(vendor_id);
  return for_this_system(
      {.posix = found == driver_hints.end() ? "install its maker's driver" : found->second.c_str(),
       .windows = windows_hint});
}

std::vector<const Axis*> axes_of(std::span<const Api* const> apis) {
  std::vector<const Axis*> axes;
  for (const Api* api : apis) {
    for (const Api::Support& support : api->axes) add_once(axes, support.axis);
  }
  std::ranges::stable_sort(axes, {}, &Axis::scope);
  return axes;
}

}  // namespace cc
