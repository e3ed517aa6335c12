#include "backends/device_info.hpp"

#include <fmt/format.h>

#include <span>

namespace cc {

std::string compiler_of(const DeviceInfo& info) {
  const auto mentions = [&](const char* word) {
    return info.driver.find(word) != std::string::npos;
  };
  if (mentions("Mesa") || mentions("rusticl")) return "Mesa";
  // A vendor's two graphics APIs have one shader compiler, and its OpenCL has another.
  const bool graphics = info.api == "vulkan" || info.api == "opengl";
  return graphics ? "the vendor's shader compiler" : info.api;
}

std::string format_uuid(const std::uint8_t* sixteen_bytes) {
  const std::string text = fmt::format("{:02x}", fmt::join(std::span(sixteen_bytes, 16), ""));
  return text == std::string(32, '0') ? "" : text;
}

std::string format_luid(const std::uint8_t* eight_bytes) {
  const std::string digits = fmt::format("{:02x}", fmt::join(eight_bytes, eight_bytes + 8, ""));
  return digits.find_first_not_of('0') == std::string::npos ? "" : digits;
}

std::string format_pci_address(std::uint32_t domain, std::uint32_t bus, std::uint32_t device,
                               std::uint32_t function) {
  return fmt::format("{:04x}:{:02x}:{:02x}.{:x}", domain, bus, device, function);
}

}  // namespace cc
