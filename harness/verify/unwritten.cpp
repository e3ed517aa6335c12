#include "harness/verify/unwritten.hpp"

#include "harness/execute/batch_scheduler.hpp"
#include "harness/verify/scan_cells.hpp"
#include "support/text.hpp"

namespace cc {
namespace {

/// A resource's contents before and after one iteration.
struct Snapshots {
  ByteView before;
  ByteView after;

  bool changed(const Cell& cell) const {
    return load_bits(&before[cell.offset], cell.scalar) !=
           load_bits(&after[cell.offset], cell.scalar);
  }
};

/// Counts are of elements.
struct Coverage {
  std::size_t total = 0;
  std::size_t written = 0;   ///< At least in part.
  std::size_t reach = 0;     ///< One past the last that was.
  std::size_t poisoned = 0;  ///< At least in part.
  Cell first_poisoned;

  double percent(std::size_t count) const {
    return 100 * static_cast<double>(count) / static_cast<double>(total);
  }
};

Coverage coverage_of(const Resource& resource, const std::vector<Snapshots>& runs) {
  struct Tally : Coverage {
    std::size_t last_poisoned = SIZE_MAX;
  };
  const auto parts = scan_cells(
      resource, resource.size_bytes, Tally{},
      [&](Tally& part, std::size_t element, const Cell& cell) {
        part.total = element + 1;
        if (std::ranges::any_of(runs, [&](const Snapshots& run) { return run.changed(cell); })) {
          if (std::exchange(part.reach, element + 1) != element + 1) ++part.written;
        } else if (holds_poison(runs.front().after, cell) &&
                   std::exchange(part.last_poisoned, element) != element && part.poisoned++ == 0) {
          part.first_poisoned = cell;
        }
      });
  Coverage all;
  for (const auto& [begin, part] : parts)
    all = {.total = part.total,
           .written = all.written + part.written,
           .reach = std::max(all.reach, part.reach),
           .poisoned = all.poisoned + part.poisoned,
           .first_poisoned = all.poisoned == 0 ? part.first_poisoned : all.first_poisoned};
  return all;
}

/// The resource whose storage, and so whose initial contents, an output ends up with.
const Resource& origin_of(const Job& job, const Resource& output) {
  return job.resource(storage_name(job.final_names, output.name));
}

/// An append buffer is meant to have room left, and an `expect` says what is meant to be there.
bool should_be_filled(const Resource& resource) {
  return !resource.is_unordered() && !resource.has_atomics && resource.declared.expect.empty();
}

bool must_overwrite_poison(const Job& job, const Resource& resource) {
  return origin_of(job, resource).declared.fill == Fill::poison &&
         resource.declared.check.enabled && should_be_filled(resource);
}

bool has_poison_left(const Job& job, const Resource& resource, const Coverage& coverage) {
  return coverage.poisoned != 0 && must_overwrite_poison(job, resource);
}

/// A resource that is read too cannot be given other contents, so only its changes can be seen.
/// An update in place may well change few values, and so it takes more to earn a warning.
bool is_mostly_unwritten(const Resource& resource, const Coverage& coverage) {
  constexpr std::size_t fewest_elements = 16;
  if (coverage.total < fewest_elements || !should_be_filled(resource)) return false;
  return resource.read
             ? 2 * coverage.reach <= coverage.total || 10 * coverage.written <= coverage.total
             : 2 * coverage.written <= coverage.total;
}

/// Other contents for the second run. Of a resource that is read, only poison may be altered.
Bytes marked_contents(const Resource& resource, Bytes contents) {
  if (!resource.read) {
    for (std::byte& byte : contents) byte ^= std::byte{0x2A};
    return contents;
  }
  scan_cells(resource, contents.size(), false, [&](bool&, std::size_t, const Cell& cell) {
    if (holds_poison(contents, cell))
      store_bits(&contents[cell.offset], cell.scalar,
                 load_bits(&contents[cell.offset], cell.scalar) ^ 1U);
  });
  return contents;
}

void report(const Job& job, const Resource& resource, const Coverage& coverage,
            Verification& verdict) {
  if (has_poison_left(job, resource, coverage)) {
    verdict.poison_left = fmt::format(
        "{} of the {} elements of '{}' ({:.3g}%) still hold poison, so some of their values were "
        "never written; the first is {}. Check the size of the dispatch and the uniforms",
        with_commas(static_cast<double>(coverage.poisoned)),
        with_commas(static_cast<double>(coverage.total)), resource.name,
        coverage.percent(coverage.poisoned), place_of(resource, coverage.first_poisoned));
  } else if (coverage.written != 0 && is_mostly_unwritten(resource, coverage)) {
    const Cost& cost = job.workload->cost;
    verdict.warnings.push_back(fmt::format(
        "Only {}{:.2g}% of '{}' {}. {}", coverage.reach == coverage.written ? "the first " : "",
        coverage.percent(coverage.written), resource.name,
        resource.read ? "changed" : "was written",
        cost.flops || cost.bytes
            ? "If [cost] counts all of it, the rate is too high."
            : "If more should be, check the size of the dispatch and the uniforms."));
  }
}

/// Poison marks an output, so a shader that has no store to it has lost one. A pass that is skipped
/// or a kernel in OpenCL C may have stores that reflection has not seen.
void report_missing_stores(const Job& job, Verification& verdict) {
  const bool has_native_code = std::ranges::any_of(job.kernels, [](const Kernel& kernel) {
    return std::ranges::any_of(kernel.ports,
                               [](const auto& port) { return port.second.native.has_value(); });
  });
  if (job.skips_passes || has_native_code) return;
  for (const Resource& resource : job.resources) {
    if (!resource.written && must_overwrite_poison(job, resource))
      verdict.poison_left = fmt::format(
          "'{}' starts as poison, which marks an output, and no pass stores to it", resource.name);
  }
}

}  // namespace

void note_changes(LoadedJob& loaded, const Resource& resource, const Bytes& found,
                  Verification& verdict) {
  const Job& job = loaded.job();
  const Coverage coverage = coverage_of(
      resource, {{.before = loaded.contents().initial(origin_of(job, resource)), .after = found}});
  if (coverage.written == 0) verdict.unchanged.insert(resource.name);
  if (coverage.written == 0 || has_poison_left(job, resource, coverage) ||
      is_mostly_unwritten(resource, coverage))
    verdict.maybe_unwritten[resource.name] = found;
}

std::set<std::string> find_unwritten(LoadedJob& loaded, Verification& verdict) {
  const Job& job = loaded.job();
  std::map<std::string, Bytes> first_results = std::exchange(verdict.maybe_unwritten, {});
  // The levels that the host began with are those that the device makes.
  for (const Transfer& transfer : job.all<Transfer>()) {
    if (transfer.pass->action == Action::mipmaps)
      first_results.erase(transfer.pass->operands[0].name);
  }
  std::map<std::string, Bytes> marked;
  for (const auto& [name, contents] : first_results) {
    const Resource& resource = job.resource(name);
    const Resource& origin = origin_of(job, resource);
    if (resource.read && origin.declared.fill != Fill::poison) continue;
    if (marked.empty()) loaded.restore();
    loaded.write(resource, marked_contents(resource, loaded.contents().initial(origin)));
    marked[name] = loaded.read(resource);
  }
  if (!marked.empty()) BatchScheduler(loaded).iterate();

  std::set<std::string> untouched;
  for (const auto& [name, contents] : first_results) {
    const Resource& resource = job.resource(name);
    std::vector<Snapshots> runs = {
        {.before = loaded.contents().initial(origin_of(job, resource)), .after = contents}};
    const Bytes second_result = marked.contains(name) ? loaded.read(resource) : Bytes{};
    if (marked.contains(name)) runs.push_back({.before = marked[name], .after = second_result});
    const Coverage coverage = coverage_of(resource, runs);
    if (coverage.written == 0) untouched.insert(name);
    report(job, resource, coverage, verdict);
  }
  if (!marked.empty()) loaded.restore();
  report_missing_stores(job, verdict);
  return untouched;
}

}  // namespace cc
