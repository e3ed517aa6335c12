#include "harness/execute/limits.hpp"

#include "support/error.hpp"
#include "support/text.hpp"

namespace cc {
namespace {

void require_bytes(std::string_view what, std::size_t bytes, std::size_t limit) {
  if (bytes <= limit) return;
  throw Unsupported("{} needs {} bytes, over the device's limit of {} ({})", what, bytes, limit,
                    format_bytes(static_cast<double>(limit)));
}

void require_sides(const Limits& limits, const std::string& name, const ImageSpec& image) {
  const std::size_t axes = image.shape.dimensions;
  for (std::size_t axis = 0; axis < image.size.size(); ++axis) {
    std::size_t limit = axis < axes ? limits.image_side.at(axes - 1) : limits.image_layers;
    if (image.shape.kind == Shape::Kind::buffer) limit = limits.buffer_texels;
    if (image.size.at(axis) > limit)
      throw Unsupported("'{}' has a side of {}, over the device's limit of {}", name,
                        image.size.at(axis), limit);
  }
}

}  // namespace

void require_within(const Limits& limits, const Interface& interface) {
  const auto [x, y, z] = interface.local_size;
  const auto [most_x, most_y, most_z] = limits.local_size;
  if (x > most_x || y > most_y || z > most_z || std::size_t{x} * y * z > limits.invocations) {
    throw Unsupported(
        "a workgroup of {}x{}x{} is over the device's limit of {}x{}x{} and {} in all", x, y, z,
        most_x, most_y, most_z, limits.invocations);
  }
  require_bytes("shared memory", interface.shared_bytes, limits.shared_bytes);
  for (const Binding& binding : interface.bindings) {
    if (binding.used && binding.holds_uniforms())
      require_bytes("'" + binding.name() + "'", binding.layout.fixed_bytes(), limits.uniform_bytes);
  }
}

void require_aligned(const Limits& limits, const Binding& binding, std::size_t offset) {
  const std::size_t alignment =
      binding.holds_uniforms() ? limits.uniform_alignment : limits.storage_alignment;
  if (offset % alignment != 0)
    throw Unsupported("'{}' is bound at offset {}, and this device needs a multiple of {}",
                      binding.name(), offset, alignment);
}

void require_within(const Limits& limits, std::uint64_t memory_bytes, const Resources& resources) {
  std::size_t total = 0;
  for (const Resource& resource : resources) {
    if (resource.declared.on_host) continue;
    total += resource.size_bytes;
    if (resource.image) {
      require_sides(limits, resource.name, *resource.image);
    } else {
      require_bytes("buffer '" + resource.name + "'", resource.size_bytes, limits.buffer_bytes);
    }
  }
  if (memory_bytes != 0) require_bytes("the workload", total, memory_bytes);
}

}  // namespace cc
