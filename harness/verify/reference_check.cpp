#include "harness/verify/reference_check.hpp"

#include <bit>
#include <cmath>
#include <cstring>
#include <mutex>

#include "support/error.hpp"
#include "support/parallel.hpp"

namespace cc {
namespace {

void merge(Difference& total, const Difference& part) {
  if (part.count != 0 && (total.count == 0 || part.first.offset < total.first.offset))
    std::tie(total.first, total.first_found, total.first_expected) =
        std::tie(part.first, part.first_found, part.first_expected);
  total.count += part.count;
  total.total += part.total;
  total.largest_error = std::max(total.largest_error, part.largest_error);
}

/// One place in each of `samples` equal parts of `size`, and at both ends.
std::size_t sampled_index(std::size_t sample, std::size_t samples, std::size_t size) {
  if (sample == 0 || samples == size) return sample;
  if (sample + 1 == samples) return size - 1;
  const std::size_t begin = size * sample / samples;
  return begin + (scramble(sample) % ((size * (sample + 1) / samples) - begin));
}

std::optional<std::size_t> first_poisoned_byte(ByteView bytes) {
  std::optional<std::size_t> first;
  std::mutex mutex;
  parallel_for(bytes.size() / 4, 1U << 16U, [&](std::size_t begin, std::size_t end) {
    for (std::size_t at = 4 * begin; at < 4 * end; at += 4) {
      std::uint32_t word = 0;
      std::memcpy(&word, bytes.data() + at, 4);
      if (word != static_cast<std::uint32_t>(poison_bits)) continue;
      const std::scoped_lock lock(mutex);
      first = std::min(first.value_or(at), at);
      return;
    }
  });
  return first;
}

class DeviceAudit final : public Audit {
public:
  DeviceAudit(LoadedJob& loaded, Verification& verdict) : loaded_(&loaded), verdict_(&verdict) {}

  double param(const std::string& name) const override {
    return value_of(loaded_->job().params, name);
  }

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

  void hold(const Scalars& scalars, const std::function<Reading(std::size_t)>& at) override {
    const ByteView found = result_bytes(scalars.name);
    if (scalars.size > found.size() / scalars.scalar_bytes)
      throw Error("the reference expects {} values of '{}', which holds {}", scalars.size,
                  scalars.name, found.size() / scalars.scalar_bytes);
    const Resource& resource = loaded_->job().resource(scalars.name);
    const bool has_variants = !loaded_->job().workload->variant.name.empty();
    const auto compare = [&](std::size_t i, Difference& into, Audited& seen) {
      const Reading reading = at(i);
      // Only variants are compared by these.
      if (has_variants) {
        seen.expectation += scramble(i + std::bit_cast<std::uint64_t>(reading.expected.value));
        seen.tolerance = std::max(seen.tolerance, reading.expected.tolerance);
      }
      const double error = std::abs(reading.found - reading.expected.value);
      ++into.total;
      if (error <= reading.expected.tolerance) return;
      merge(into, {.count = 1,
                   .largest_error = std::isnan(error) ? HUGE_VAL : error,
                   .first = {.offset = i * scalars.scalar_bytes,
                             .scalar = resource.final_layout.fields.back().scalar},
                   .first_expected = reading.expected.value,
                   .first_found = reading.found});
    };
    const std::size_t samples = std::min(scalars.samples, scalars.size);
    if (samples == 0) return;
    Audited& audited = verdict_->audited[scalars.name];
    audited.is_whole |= samples == found.size() / scalars.scalar_bytes;
    Difference total;
    std::mutex mutex;
    parallel_for(samples, 1, [&](std::size_t begin, std::size_t end) {
      Difference part;
      Audited seen;
      for (std::size_t i = begin; i < end; ++i)
        compare(sampled_index(i, samples, scalars.size), part, seen);
      const std::scoped_lock lock(mutex);
      merge(total, part);
      audited.expectation += seen.expectation;
      audited.tolerance = std::max(audited.tolerance, seen.tolerance);
    });
    if (samples < scalars.size) {
      if (const auto skipped =
              first_poisoned_byte(found.first(scalars.size * scalars.scalar_bytes)))
        compare(*skipped / scalars.scalar_bytes, total, audited);
    }
    verdict_->unchecked.erase(scalars.name);
    if (total.count != 0 && verdict_->complaint.empty())
      verdict_->complaint = describe_with_values(resource, total, "the CPU reference");
  }

private:
  LoadedJob* loaded_;
  Verification* verdict_;
  std::set<std::string> read_;
};

}  // namespace

void compare_with_reference(LoadedJob& loaded, Verification& verdict) {
  DeviceAudit audit(loaded, verdict);
  loaded.job().workload->registration->reference(audit);
  if (verdict.audited.empty()) throw Error("the reference checked nothing");
  verdict.against = CheckedAgainst::reference;
  if (loaded.job().workload->variant.name.empty()) return;
  for (const Resource& resource : loaded.job().resources) {
    const auto audited = verdict.audited.find(resource.name);
    const bool is_open = audited == verdict.audited.end()
                             ? verdict.unchecked.contains(resource.name)
                             : !audited->second.is_whole;
    if (is_open && resource.declared.check.enabled)
      verdict.unaudited[resource.name] = loaded.read(resource);
  }
}

}  // namespace cc
