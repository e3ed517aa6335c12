#include "harness/verify/difference.hpp"

#include <fmt/core.h>

#include <mutex>
#include <numeric>
#include <utility>

#include "support/parallel.hpp"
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

/// Calls `visit(tally, element, cell)` on every core. Returns a tally for each run of elements, in
/// their order.
template <typename Part, typename Visit>
std::map<std::size_t, Part> tally_cells(const Resource& resource, std::size_t size_bytes,
                                        const Visit& visit) {
  const Cells cells = cells_of(resource.final_layout, resource.size_bytes);
  const std::size_t head = cells.head.size();
  const std::size_t elements =
      cells.elements == 0 ? 0 : std::min(cells.elements, divide_up(size_bytes, cells.stride));
  std::map<std::size_t, Part> tallies;
  std::mutex mutex;
  parallel_for(head + elements, 1U << 16U, [&](std::size_t begin, std::size_t end) {
    Part tally{};
    for (std::size_t element = begin; element < end; ++element) {
      const bool in_head = element < head;
      for (Cell cell : in_head ? std::span(&cells.head[element], 1) : std::span(cells.element)) {
        if (!in_head) cell.offset += (element - head) * cells.stride;
        if (cell.offset + cell.scalar.size_bytes() <= size_bytes) visit(tally, element, cell);
      }
    }
    const std::scoped_lock lock(mutex);
    tallies[begin] = tally;
  });
  return tallies;
}

std::string place_of(const Resource& resource, const Cell& cell) {
  if (!resource.image) return scalar_name(resource.final_layout, cell.offset, cell.scalar);
  const ImageSpec& image = *resource.image;
  std::size_t texel = cell.offset / image.format->texel_bytes();
  std::string place;
  for (std::size_t axis = 0; axis < image.shape.coordinates(); ++axis) {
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
  struct Part {
    Difference difference;
    std::size_t last_counted = SIZE_MAX;
  };
  const auto parts = tally_cells<Part>(
      resource, found.size(), [&](Part& part, std::size_t element, const Cell& cell) {
        Difference& so_far = part.difference;
        so_far.total = element + 1;
        const auto error = excess(&expected[cell.offset], &found[cell.offset], cell.scalar,
                                  resource.declared.check);
        if (!error) return;
        if (so_far.count == 0) so_far.first = cell;
        if (std::exchange(part.last_counted, element) != element) ++so_far.count;
        so_far.largest_error = std::max(so_far.largest_error, *error);
      });
  Difference difference;
  for (const auto& [begin, part] : parts) {
    if (difference.count == 0) difference.first = part.difference.first;
    difference.count += part.difference.count;
    difference.total = std::max(difference.total, part.difference.total);
    difference.largest_error = std::max(difference.largest_error, part.difference.largest_error);
  }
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
  const auto parts = tally_cells<std::size_t>(
      resource, contents.size(), [&](std::size_t& part, std::size_t, const Cell& cell) {
        if (cell.scalar.kind == Scalar::Kind::real &&
            !std::isfinite(load_value(&contents[cell.offset], cell.scalar)))
          ++part;
      });
  std::size_t count = 0;
  for (const auto& [begin, part] : parts) count += part;
  return count;
}

void remove_poison(const Resource& resource, Bytes& contents) {
  if (resource.declared.fill != Fill::poison) return;
  tally_cells<bool>(resource, contents.size(), [&](bool&, std::size_t, const Cell& cell) {
    if (load_bits(&contents[cell.offset], cell.scalar) == poison_bits >> (64U - cell.scalar.bits))
      store_bits(&contents[cell.offset], cell.scalar, 0);
  });
}

}  // namespace cc
