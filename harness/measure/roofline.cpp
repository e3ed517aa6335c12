#include "harness/measure/roofline.hpp"

#include <fmt/core.h>

namespace cc {
namespace {

/// In FLOPs a byte: no device's ridge lies outside these.
constexpr double lowest_ridge = 0.5;
constexpr double highest_ridge = 200;

std::optional<Roof> binding_roof(const Work& work, std::optional<double> gflops,
                                 std::optional<double> gbps) {
  if (!work.flops) return work.bytes ? std::optional(Roof::memory) : std::nullopt;
  if (!work.bytes) return Roof::compute;
  const double intensity = *work.flops / *work.bytes;
  if (gflops && gbps) return intensity > *gflops / *gbps ? Roof::compute : Roof::memory;
  if (intensity > highest_ridge) return Roof::compute;
  return intensity < lowest_ridge ? std::optional(Roof::memory) : std::nullopt;
}

MemoryLevel memory_of(const Work& work, const Cost& cost, const PhysicalDevice& device) {
  if (cost.memory != MemoryKind::device)
    return cost.memory == MemoryKind::shared ? MemoryLevel::shared : MemoryLevel::host;
  return work.working_set <= device.figure("cache").value_or(assumed_cache_mib) * 0x1p20
             ? MemoryLevel::cache
             : MemoryLevel::device;
}

}  // namespace

void compare_with_peak(Row& row, const Work& work, const Cost& cost, const PhysicalDevice& device) {
  row.flops = work.flops;
  row.bytes = work.bytes;
  row.steps = work.steps;
  row.items = work.items;
  if (work.items) row.items_per_second = 1e9 * *work.items / row.time();
  row.working_set = work.working_set;
  if (work.steps) row.step = cost.step;
  std::optional<double> gflops = device.figure(name_of(cost.precision));
  if (gflops && work.units) *gflops *= std::min(1.0, *work.units / device.peak.at("units").value);
  std::optional<double> gbps;
  if (cost.memory != MemoryKind::host)
    gbps = device.figure(cost.memory == MemoryKind::shared ? "shared" : "memory");

  if (work.flops) {
    row.precision = cost.precision;
    row.gflops = *work.flops / row.time();
    row.peak_gflops = gflops;
  }
  if (work.bytes) {
    row.memory = memory_of(work, cost, device);
    row.gbps = *work.bytes / row.time();
    if (row.memory != MemoryLevel::cache) row.peak_gbps = gbps;
  }
  row.bound = binding_roof(work, gflops, gbps);
  for (const auto& [roof, rate, peak] : {std::tuple{Roof::compute, row.gflops, row.peak_gflops},
                                         {Roof::memory, row.gbps, row.peak_gbps}}) {
    if (!rate || !peak) continue;
    const double percent = 100 * *rate / *peak;
    if (row.bound == roof) row.percent_of_peak = percent;
    if (percent > 100)
      row.warnings.push_back(
          fmt::format("The rate is {:.1f}% of the {} peak: the clock is above the one assumed, a "
                      "cache is helping, or the cost counts work that is not done.",
                      percent, name_of(roof)));
  }
}

}  // namespace cc
