#include "harness/verify/verify.hpp"

#include "harness/data/data_file.hpp"
#include "harness/verify/reference_check.hpp"
#include "harness/verify/unwritten.hpp"
#include "harness/verify/variety.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace cc {
namespace {

/// Whether a check against these contents could not fail, which earns a warning.
bool is_vacuous(const Resource& resource, const Bytes& contents, Verification& verdict) {
  const auto [count, total] = count_non_finite(resource, contents);
  if (count == total) {
    verdict.warnings.push_back(fmt::format(
        "All of '{}' is NaN or infinite, so comparing it proves nothing.", resource.name));
    return true;
  }
  const OutputCheck& check = resource.declared.check;
  if (check.tolerance.value_or(Tolerance{}) == Tolerance{} && !check.psnr && check.outliers == 0)
    return false;
  Resource in_place = resource;
  in_place.declared.check.unordered = false;
  in_place.order = OrderDependence::none;
  const Bytes zeros(contents.size());
  if (same_bytes(contents, zeros) || find_difference(in_place, contents, zeros)) return false;
  verdict.warnings.push_back(
      fmt::format("Zeros would pass the check of '{}', whose tolerance is wider than its values.",
                  resource.name));
  return true;
}

void hold_to_expect(const Resource& resource, Bytes expected, ByteView found,
                    Verification& verdict) {
  put_in_order(resource, expected);
  const auto difference = find_difference(resource, expected, found);
  if (difference ? excuse_by_order(verdict, resource) : is_vacuous(resource, expected, verdict))
    return;
  verdict.against = CheckedAgainst::expect;
  verdict.unchecked.erase(resource.name);
  if (!difference || !verdict.complaint.empty()) return;
  const std::vector<Path>& files = resource.declared.expect.files;
  std::size_t level = 0;
  while (level + 1 < files.size() && resource.image &&
         resource.image->level_offset(level + 1) <= difference->first.offset)
    ++level;
  const std::string source = files.empty() ? "its expect" : files[level].filename().string();
  verdict.complaint = describe_with_values(resource, *difference, source);
  verdict.mismatch = difference;
}

/// Inputs that were left at zero give zeros on every API, whatever the shader does.
void discount_mere_zeros(Verification& verdict) {
  const auto is_zero = [](const auto& output) {
    return std::ranges::all_of(output.second, [](std::byte byte) { return byte == std::byte{}; });
  };
  if (verdict.against == CheckedAgainst::expect || !std::ranges::all_of(verdict.outputs, is_zero))
    return;
  for (const auto& output : verdict.outputs) {
    verdict.vacuous.insert(output.first);
    verdict.warnings.push_back(fmt::format(
        "All of '{}' is zero, so comparing it proves nothing. Check the inputs, or give "
        "it an `expect`.",
        output.first));
  }
}

/// Whether guessed inputs gave an output that tests too little, which earns a warning.
bool is_weak_guess(LoadedJob& loaded, const Resource& resource, const Bytes& contents,
                   Verification& verdict) {
  if (!loaded.job().workload->growth) return false;
  const Variety variety = variety_of(resource, loaded.contents().initial(resource), contents);
  const bool is_flat = variety.is_flat() && !filled_resources(loaded.job()).contains(resource.name);
  if (!is_flat && !variety.is_mostly_non_finite()) return false;
  verdict.warnings.push_back(fmt::format(
      "With the guessed inputs, {} '{}' {}, so comparing it proves little. Give real inputs in a "
      "workload file, which 'compare init' starts.",
      is_flat ? "nearly every element of" : "most of", resource.name,
      is_flat ? "has the same value" : "is NaN or infinite"));
  return true;
}

void collect_output(LoadedJob& loaded, const Resource& resource, Verification& verdict) {
  const Declaration& declared = resource.declared;
  const Stopwatch stopwatch;
  Bytes found = loaded.read(resource);
  verdict.read_time += stopwatch.elapsed();
  if (resource.written) note_changes(loaded, resource, found, verdict);
  if (!declared.check.enabled) return;
  if (resource.order == OrderDependence::certain) {
    leave_unchecked(verdict, resource,
                    "its values depend on the order of atomics, which no API defines");
    return;
  }
  if (const auto allowance = describe_allowance(resource)) verdict.warnings.push_back(*allowance);
  put_in_order(resource, found);
  if (!declared.expect.empty()) {
    Bytes expected = given_expected(resource);
    const std::size_t given = expected.size();
    hold_to_expect(resource, std::move(expected), ByteView(found).first(given), verdict);
    if (given == found.size()) return;
    // Levels with no file are left to the other cases.
    verdict.unchecked.insert(resource.name);
  }
  if (is_vacuous(resource, found, verdict) || is_weak_guess(loaded, resource, found, verdict)) {
    verdict.vacuous.insert(resource.name);
  } else if (const std::size_t count = count_non_finite(resource, found).count; count != 0) {
    verdict.warnings.push_back(
        fmt::format("'{}' holds {} values that are NaN or infinite.", resource.name, count));
  }
  verdict.outputs[resource.name] = std::move(found);
}

}  // namespace

void leave_unchecked(Verification& verdict, const Resource& resource, std::string_view reason) {
  verdict.unchecked.insert(resource.name);
  add_once(verdict.warnings, fmt::format("'{}' is unchecked, because {}.", resource.name, reason));
}

bool excuse_by_order(Verification& verdict, const Resource& resource) {
  if (resource.order < OrderDependence::possible) return false;
  leave_unchecked(verdict, resource,
                  "its results differ, and may depend on the order of atomics, which no API "
                  "defines. At a smaller size the interpreter may be able to tell whether they do");
  return true;
}

Verification verify(LoadedJob& loaded) {
  Verification verdict;
  const bool has_reference = loaded.job().workload->has_reference();
  for (const Resource& resource : loaded.job().resources) {
    // A reference checks a workload's own scratch through the outputs that are made from it.
    if (resource.written && (!has_reference || !resource.read))
      verdict.unchecked.insert(resource.name);
    if (!has_reference && (resource.written || !resource.declared.expect.empty()))
      collect_output(loaded, resource, verdict);
  }
  discount_mere_zeros(verdict);
  if (has_reference) compare_with_reference(loaded, verdict);
  return verdict;
}

void dump_resources(LoadedJob& loaded, const Path& folder) {
  std::filesystem::create_directories(folder);
  for (const Resource& resource : loaded.job().resources) {
    Bytes contents = loaded.read(resource);
    remove_poison(resource, contents);
    write_contents(folder, resource, contents);
  }
}

std::size_t count_non_finite(LoadedJob& loaded) {
  constexpr std::size_t inspected_bytes = std::size_t{1} << 22U;
  std::size_t count = 0;
  for (const Resource& resource : loaded.job().resources) {
    const bool has_floats = std::ranges::any_of(
        resource.final_layout.fields,
        [](const Field& field) { return field.scalar.kind == Scalar::Kind::floating; });
    if (resource.written && has_floats)
      count += count_non_finite(resource, loaded.read(resource, inspected_bytes)).count;
  }
  return count;
}

}  // namespace cc
