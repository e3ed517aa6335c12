#include "harness/verify/verify.hpp"

#include "harness/verify/difference.hpp"
#include "harness/workload/data_file.hpp"
#include "support/error.hpp"

namespace cc {
namespace {

class DeviceAudit final : public Audit {
public:
  DeviceAudit(LoadedJob& loaded, Verification& verdict) : loaded_(&loaded), verdict_(&verdict) {}

  double param(const std::string& name) const override { return loaded_->job().params.at(name); }
  std::size_t checked() const { return checked_; }

protected:
  ByteView initial_bytes(const std::string& name) override {
    return loaded_->contents().initial(loaded_->job().resource(name));
  }

  ByteView result_bytes(const std::string& name) override {
    const Resource& resource = loaded_->job().resource(name);
    Bytes& bytes = loaded_->contents().scratch(resource);
    if (read_.insert(name).second) {
      // A read that did nothing must not pass on what another API left here.
      bytes.front() = ~bytes.front();
      bytes.back() = ~bytes.back();
      const Stopwatch stopwatch;
      loaded_->read(resource, bytes);
      verdict_->read_time += stopwatch.elapsed();
    }
    return bytes;
  }

  void report(const std::string& name, const Tally& tally) override {
    checked_ += tally.checked;
    if (tally.wrong == 0 || !verdict_->complaint.empty()) return;
    const Resource& resource = loaded_->job().resource(name);
    const Scalar scalar = resource.final_layout.fields.back().scalar;
    const Difference difference{.count = tally.wrong,
                                .total = tally.checked,
                                .largest_error = tally.largest_error,
                                .first = {.offset = tally.first_offset, .scalar = scalar}};
    verdict_->complaint = fmt::format(
        "{}: {}, not {}", describe(resource, difference, "the CPU reference"),
        format_value(tally.first_found, scalar), format_value(tally.first_expected, scalar));
  }

private:
  LoadedJob* loaded_;
  Verification* verdict_;
  std::set<std::string> read_;
  std::size_t checked_ = 0;
};

void hold_to_file(const Resource& resource, const Bytes& found, Verification& verdict) {
  Bytes expected = read_contents(resource.declared.expect, resource, resource.final_layout);
  put_in_order(resource, expected);
  verdict.against = CheckedAgainst::expect;
  const auto difference = find_difference(resource, expected, found);
  if (!difference || !verdict.complaint.empty()) return;
  const auto value = [cell = difference->first](const Bytes& bytes) {
    return format_value(load_value(&bytes[cell.offset], cell.scalar), cell.scalar);
  };
  verdict.complaint =
      fmt::format("{}: {}, not {}",
                  describe(resource, *difference, resource.declared.expect.filename().string()),
                  value(found), value(expected));
}

void collect_outputs(LoadedJob& loaded, Verification& verdict) {
  bool changed = false;
  bool any_checked = false;
  for (const Resource& resource : loaded.job().resources) {
    const Declaration& declared = resource.declared;
    if (!declared.check.enabled || (!resource.written && declared.expect.empty())) continue;
    const Stopwatch stopwatch;
    Bytes found = loaded.read(resource);
    verdict.read_time += stopwatch.elapsed();
    any_checked = true;
    changed = changed || !declared.expect.empty() || found != loaded.contents().initial(resource);
    put_in_order(resource, found);
    if (!declared.expect.empty()) {
      hold_to_file(resource, found, verdict);
      continue;
    }
    if (const std::size_t count = count_non_finite(resource, found); count != 0)
      verdict.warnings.push_back(
          fmt::format("'{}' holds {} values that are NaN or infinite.", resource.name, count));
    verdict.outputs[resource.name] = std::move(found);
  }
  if (any_checked && !changed)
    verdict.warnings.emplace_back(
        "No output changed, so the check proves little; see to the uniforms and inputs.");
}

}  // namespace

Verification verify(LoadedJob& loaded) {
  Verification verdict;
  if (const Reference reference = loaded.job().workload->reference) {
    DeviceAudit audit(loaded, verdict);
    reference(audit);
    if (audit.checked() == 0) throw Error("the reference checked nothing");
    verdict.against = CheckedAgainst::reference;
  } else {
    collect_outputs(loaded, verdict);
  }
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
    if (resource.written)
      count += count_non_finite(resource, loaded.read(resource, inspected_bytes));
  }
  return count;
}

}  // namespace cc
