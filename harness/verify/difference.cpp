#include "harness/verify/difference.hpp"

#include <fmt/core.h>

#include <utility>

#include "harness/data/contents.hpp"
#include "harness/verify/scan_cells.hpp"
#include "support/text.hpp"

namespace cc {
namespace {

/// The gap to the next value of the type.
double step_at(double value, Scalar scalar) {
  if (scalar.is_normalised()) return 1 / highest_code(scalar);
  const std::uint64_t bits = encode(std::abs(value), scalar);
  return bits == 0 ? decode(1, scalar) : decode(bits, scalar) - decode(bits - 1, scalar);
}

/// A difference in one scalar.
Difference difference_at(const Cell& cell, double wanted, double got, double error, double scale) {
  Difference one{.largest_error = error,
                 .first = cell,
                 .first_expected = wanted,
                 .first_found = got,
                 .has_integers = cell.scalar.is_integer()};
  const auto is_extreme = [](double value) { return value == 0 || std::abs(value) == 1; };
  one.all_like_nan = cell.scalar.is_normalised() ? is_extreme(wanted) && is_extreme(got)
                                                 : std::isnan(wanted) || std::isnan(got);
  if (one.has_integers || !std::isfinite(error)) return one;
  const double larger = std::max(std::abs(wanted), std::abs(got));
  one.largest_float_error = error;
  one.largest_ulps = error / step_at(larger, cell.scalar);
  one.largest_share = error / std::max(larger, scale);
  return one;
}

/// `later` is of elements that come after.
void extend(Difference& difference, const Difference& later) {
  if (difference.count == 0) {
    difference.first = later.first;
    difference.first_expected = later.first_expected;
    difference.first_found = later.first_found;
  }
  difference.count += later.count;
  difference.total = std::max(difference.total, later.total);
  for (const auto largest : {&Difference::largest_error, &Difference::largest_float_error,
                             &Difference::largest_ulps, &Difference::largest_share})
    difference.*largest = std::max(difference.*largest, later.*largest);
  difference.has_integers = difference.has_integers || later.has_integers;
  difference.all_like_nan = difference.all_like_nan && later.all_like_nan;
}

std::optional<Difference> compare_in_place(const Resource& resource, const Tolerances& tolerances,
                                           ByteView expected, ByteView found) {
  struct Part {
    Difference difference;
    std::size_t last_counted = SIZE_MAX;
  };
  const auto parts = scan_cells(
      resource, found.size(), Part{}, [&](Part& part, std::size_t element, const Cell& cell) {
        part.difference.total = element + 1;
        const std::byte* wanted = &expected[cell.offset];
        const std::byte* got = &found[cell.offset];
        const auto error = tolerances.excess(cell, wanted, got);
        if (!error) return;
        Difference one =
            difference_at(cell, load_value(wanted, cell.scalar), load_value(got, cell.scalar),
                          *error, tolerances.scale(cell));
        one.count = std::exchange(part.last_counted, element) == element ? 0 : 1;
        extend(part.difference, one);
      });
  Difference difference;
  for (const auto& [begin, part] : parts) extend(difference, part.difference);
  return difference.count == 0 ? std::nullopt : std::optional(difference);
}

/// Each level is judged alone, or the first would drown the rest. The peak is 1 for normalised
/// values, and else the largest that was expected.
double worst_psnr(const Resource& resource, ByteView expected, ByteView found) {
  struct Sums {
    double squares = 0;
    double count = 0;
    double peak = 0;
  };
  std::vector<std::size_t> ends;
  for (std::size_t level = 1; resource.image && level < resource.image->levels; ++level)
    ends.push_back(resource.image->level_offset(level));
  std::vector<Sums> levels(ends.size() + 1);
  const auto parts = scan_cells(
      resource, found.size(), levels, [&](std::vector<Sums>& part, std::size_t, const Cell& cell) {
        Sums& sums = part[std::ranges::upper_bound(ends, cell.offset) - ends.begin()];
        const double wanted = load_value(&expected[cell.offset], cell.scalar);
        const double got = load_value(&found[cell.offset], cell.scalar);
        sums.count += 1;
        if (std::isfinite(wanted))
          sums.peak = std::max(sums.peak, cell.scalar.is_normalised() ? 1 : std::abs(wanted));
        if (wanted == got || (std::isnan(wanted) && std::isnan(got))) return;
        sums.squares += std::isfinite(wanted - got) ? (wanted - got) * (wanted - got) : HUGE_VAL;
      });
  double worst = HUGE_VAL;
  for (std::size_t level = 0; level < levels.size(); ++level) {
    Sums& all = levels[level];
    for (const auto& [begin, part] : parts) {
      all = {.squares = all.squares + part[level].squares,
             .count = all.count + part[level].count,
             .peak = std::max(all.peak, part[level].peak)};
    }
    if (all.squares != 0)
      worst = std::min(worst, 10 * std::log10(all.peak * all.peak * all.count / all.squares));
  }
  return worst;
}

}  // namespace

std::string place_of(const Resource& resource, const Cell& cell) {
  if (!resource.image) return scalar_name(resource.final_layout, cell.offset, cell.scalar);
  const ImageSpec& image = *resource.image;
  if (image.format->is_compressed()) return fmt::format("byte {}", cell.offset);
  std::size_t level = 0;
  while (image.level_offset(level + 1) <= cell.offset) ++level;
  const Size3 size = image.level_size(level);
  std::size_t texel = (cell.offset - image.level_offset(level)) / image.format->texel_bytes();
  std::string place = image.levels > 1 ? fmt::format("level {}, ", level) : "";
  if (image.samples > 1)
    place = fmt::format("sample {} of ", texel / size[0] / size[1] % image.samples);
  for (std::size_t axis = 0; axis < image.shape.coordinates(); ++axis) {
    if (axis == 2) texel /= image.samples;
    place += (axis == 0 ? "texel (" : ", ") + std::to_string(texel % size.at(axis));
    texel /= size.at(axis);
  }
  const std::size_t channel = cell.scalar.is_packed() ? cell.scalar.shift / 10U
                                                      : cell.offset % image.format->texel_bytes() /
                                                            cell.scalar.size_bytes();
  return place + ")." + std::string_view("rgba").at(channel);
}

std::optional<Difference> find_difference(const Resource& resource, ByteView expected,
                                          ByteView found) {
  if (std::memcmp(expected.data(), found.data(), found.size()) == 0) return std::nullopt;
  const Tolerances tolerances(resource, expected);
  const OutputCheck& check = resource.declared.check;
  auto difference = compare_in_place(resource, tolerances, expected, found);
  if (difference && resource.is_unordered())
    difference = compare_in_place(resource, tolerances, expected,
                                  matched_to(resource, tolerances, expected, found));
  if (!difference) return std::nullopt;
  if (check.psnr) {
    difference->psnr = worst_psnr(resource, expected, found);
    return difference->psnr >= check.psnr ? std::nullopt : difference;
  }
  const bool few = static_cast<double>(difference->count) <=
                   check.outliers * static_cast<double>(difference->total);
  return few ? std::nullopt : difference;
}

std::optional<std::string> describe_allowance(const Resource& resource) {
  const OutputCheck& check = resource.declared.check;
  if (check.psnr)
    return fmt::format("The check of '{}' allows any errors that leave a PSNR of {} dB or more.",
                       resource.name, format_number(*check.psnr));
  if (check.outliers == 0) return std::nullopt;
  return fmt::format("The check of '{}' allows outliers: {:.6g}% of its elements may be anything.",
                     resource.name, 100 * check.outliers);
}

std::string format_value(double value, Scalar scalar) {
  return scalar.is_integer() || scalar.bits == 64 ? format_number(value)
                                                  : fmt::format("{}", static_cast<float>(value));
}

std::string describe(const Resource& resource, const Difference& difference,
                     std::string_view source) {
  return fmt::format(
      "'{}' differs from {} in {} of {} elements (largest error {:.3g}{}); the first{} is {}",
      resource.name, source, difference.count, difference.total, difference.largest_error,
      difference.psnr ? fmt::format(", PSNR {:.1f} dB", *difference.psnr) : "",
      resource.is_unordered() ? ", once sorted," : "", place_of(resource, difference.first));
}

std::string describe_with_values(const Resource& resource, const Difference& difference,
                                 std::string_view source) {
  const Scalar scalar = difference.first.scalar;
  return fmt::format("{}: {}, not {}", describe(resource, difference, source),
                     format_value(difference.first_found, scalar),
                     format_value(difference.first_expected, scalar));
}

NonFinite count_non_finite(const Resource& resource, ByteView contents) {
  const auto parts = scan_cells(
      resource, contents.size(), NonFinite{}, [&](NonFinite& part, std::size_t, const Cell& cell) {
        ++part.total;
        if (cell.scalar.kind == Scalar::Kind::floating &&
            !std::isfinite(load_value(&contents[cell.offset], cell.scalar)))
          ++part.count;
      });
  NonFinite all;
  for (const auto& [begin, part] : parts)
    all = {.count = all.count + part.count, .total = all.total + part.total};
  return all;
}

bool holds_poison(ByteView contents, const Cell& cell) {
  return load_bits(&contents[cell.offset], cell.scalar) == poison_bits >> (64U - cell.scalar.bits);
}

void remove_poison(const Resource& resource, Bytes& contents) {
  if (resource.declared.fill != Fill::poison) return;
  scan_cells(resource, contents.size(), false, [&](bool&, std::size_t, const Cell& cell) {
    if (holds_poison(contents, cell)) store_bits(&contents[cell.offset], cell.scalar, 0);
  });
}

}  // namespace cc
