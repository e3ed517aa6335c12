#include "harness/measure/check.hpp"

#include <fmt/core.h>

#include <numeric>
#include <utility>

#include "support/text.hpp"

namespace cc {
namespace {

/// Room for a few dozen roundings, or for the one step by which the APIs may round a texel.
Tolerance default_tolerance(Scalar scalar) {
  if (scalar.is_normalised()) return {.absolute = 1.001 / highest_code(scalar)};
  if (scalar.is_packed()) return {.relative = 0x1p-5, .absolute = 0x1p-14};
  if (scalar.bits == 16) return {.relative = 0x1p-9, .absolute = 0x1p-14};
  return {.relative = 1e-4, .absolute = 1e-5};
}

/// The error, if it is beyond the tolerance.
std::optional<double> excess(const std::byte* expected, const std::byte* found, Scalar scalar,
                             const Check& check) {
  if (load_bits(expected, scalar) == load_bits(found, scalar)) return std::nullopt;
  const double wanted = load_value(expected, scalar);
  const double got = load_value(found, scalar);
  if (scalar.is_integer()) return std::max(1.0, std::abs(got - wanted));
  if (std::isnan(wanted) && std::isnan(got)) return std::nullopt;
  if (!std::isfinite(wanted) || !std::isfinite(got)) return HUGE_VAL;
  const Tolerance tolerance = check.tolerance.value_or(default_tolerance(scalar));
  const double error = std::abs(got - wanted);
  return error <= tolerance.absolute + (tolerance.relative * std::abs(wanted))
             ? std::nullopt
             : std::optional(error);
}

/// Calls `visit(element, cell)` in the order of the elements.
template <typename Visit>
void for_each_cell(const Resource& resource, std::size_t size_bytes, const Visit& visit) {
  const Cells cells = cells_of(resource.final_layout, resource.size_bytes);
  std::size_t element = 0;
  const auto within = [&](Cell cell) {
    if (cell.offset + cell.scalar.size_bytes() <= size_bytes) visit(element, cell);
  };
  for (; element < cells.head.size(); ++element) within(cells.head[element]);
  for (std::size_t i = 0; i < cells.elements && i * cells.stride < size_bytes; ++i, ++element) {
    for (const Cell& cell : cells.element)
      within({.offset = cell.offset + (i * cells.stride), .scalar = cell.scalar});
  }
}

std::string place_of(const Resource& resource, const Cell& cell) {
  if (!resource.image) return scalar_name(resource.final_layout, cell.offset, cell.scalar);
  const ImageSpec& image = *resource.image;
  std::size_t texel = cell.offset / image.format->texel_bytes();
  std::string place;
  for (std::size_t axis = 0; axis < coordinate_count(image.shape); ++axis) {
    place += (axis == 0 ? "texel (" : ", ") + std::to_string(texel % image.size.at(axis));
    texel /= image.size.at(axis);
  }
  const std::size_t channel = cell.scalar.is_packed() ? cell.scalar.shift / 10U
                                                      : cell.offset % image.format->texel_bytes() /
                                                            cell.scalar.size_bytes();
  return place + ")." + std::string_view("rgba").at(channel);
}

}  // namespace

std::optional<Difference> find_difference(const Resource& resource, ByteView expected,
                                          ByteView found) {
  if (std::memcmp(expected.data(), found.data(), found.size()) == 0) return std::nullopt;
  Difference difference;
  std::size_t last_counted = SIZE_MAX;
  for_each_cell(resource, found.size(), [&](std::size_t element, const Cell& cell) {
    difference.total = element + 1;
    const auto error =
        excess(&expected[cell.offset], &found[cell.offset], cell.scalar, resource.declared.check);
    if (!error) return;
    if (difference.count == 0) difference.first = cell;
    if (std::exchange(last_counted, element) != element) ++difference.count;
    difference.largest_error = std::max(difference.largest_error, *error);
  });
  return difference.count == 0 ? std::nullopt : std::optional(difference);
}

void put_in_order(const Resource& resource, Bytes& contents) {
  if (!resource.declared.check.unordered) return;
  const Cells cells = cells_of(resource.final_layout, contents.size());
  std::vector<std::size_t> order(cells.elements);
  std::iota(order.begin(), order.end(), 0);
  const auto key = [&](std::size_t element, const Cell& cell) {
    const std::byte* at = &contents[cell.offset + (element * cells.stride)];
    const double value = load_value(at, cell.scalar);
    // The bits tell apart 64-bit integers that one double stands for.
    return std::pair(std::isnan(value) ? HUGE_VAL : value,
                     cell.scalar.is_integer() ? load_bits(at, cell.scalar) : 0);
  };
  std::ranges::sort(order, [&](std::size_t a, std::size_t b) {
    for (const Cell& cell : cells.element) {
      if (key(a, cell) != key(b, cell)) return key(a, cell) < key(b, cell);
    }
    return false;
  });
  const Bytes unsorted = contents;
  const std::size_t head = resource.final_layout.head_bytes;
  for (std::size_t i = 0; i < order.size(); ++i)
    std::memcpy(&contents[head + (i * cells.stride)], &unsorted[head + (order[i] * cells.stride)],
                cells.stride);
}

std::string format_value(double value, Scalar scalar) {
  return scalar.is_integer() || scalar.bits == 64 ? format_number(value)
                                                  : fmt::format("{}", static_cast<float>(value));
}

std::string describe(const Resource& resource, const Difference& difference,
                     std::string_view source) {
  return fmt::format(
      "'{}' differs from {} in {} of {} elements (largest error {:.3g}); the first{} is {}",
      resource.name, source, difference.count, difference.total, difference.largest_error,
      resource.declared.check.unordered ? ", once sorted," : "",
      place_of(resource, difference.first));
}

std::size_t count_non_finite(const Resource& resource, ByteView contents) {
  std::size_t count = 0;
  for_each_cell(resource, contents.size(), [&](std::size_t, const Cell& cell) {
    if (cell.scalar.kind == Scalar::Kind::real &&
        !std::isfinite(load_value(&contents[cell.offset], cell.scalar)))
      ++count;
  });
  return count;
}

void remove_poison(const Resource& resource, Bytes& contents) {
  if (resource.declared.fill != Fill::poison) return;
  for_each_cell(resource, contents.size(), [&](std::size_t, const Cell& cell) {
    if (load_bits(&contents[cell.offset], cell.scalar) == poison_bits >> (64U - cell.scalar.bits))
      store_bits(&contents[cell.offset], cell.scalar, 0);
  });
}

}  // namespace cc
