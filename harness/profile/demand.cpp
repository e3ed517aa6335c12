#include "harness/profile/demand.hpp"

#include <cmath>
#include <numeric>

namespace cc {
namespace {

// These are fitted to an H100's times, and are assumed for other GPUs.
constexpr double cache_bytes_per_pass = 32;
constexpr double atomic_sectors_per_pass = 0.29;
constexpr double clocks_per_serial_atomic = 1.4;
constexpr double clocks_per_workgroup = 1.2;

/// Units overlap well but not perfectly, so their times are combined as a norm of this order.
constexpr double overlap_order = 3;

}  // namespace

Demand& Demand::operator+=(const Demand& other) {
  for (const auto member : members) this->*member += other.*member;
  return *this;
}

Demand Demand::operator*(double factor) const {
  Demand product = *this;
  for (const auto member : members) product.*member *= factor;
  return product;
}

UnitTimes unit_times(const Demand& demand, const Filling& filling, const GpuModel& gpu) {
  const double lanes = gpu.geometry.subgroup_size / filling.processors;
  const double passes = gpu.l1_accesses * filling.processors;
  return {
      std::max({lanes * demand.instructions / gpu.instructions,
                lanes * demand.fp64_instructions / gpu.fp64_instructions,
                demand.matrix_flops / gpu.matrix_flops / filling.processors}),
      lanes * demand.special_functions / gpu.special_functions,
      std::max({demand.memory_bytes / gpu.memory_bytes,
                demand.cache_bytes / (cache_bytes_per_pass * passes), demand.cache_lines / passes}),
      demand.bank_passes / passes,
      demand.texels / gpu.texels / filling.processors,
      std::max(demand.atomic_sectors / (atomic_sectors_per_pass * passes),
               demand.serial_atomics * clocks_per_serial_atomic / gpu.clock_ghz),
      demand.workgroups * clocks_per_workgroup / gpu.clock_ghz,
      demand.wait_clocks / filling.subgroups / gpu.clock_ghz};
}

UnitTimes attributed_times(const UnitTimes& times) {
  UnitTimes parts{};
  std::ranges::transform(times, parts.begin(),
                         [](double time) { return std::pow(time, overlap_order); });
  const double sum = std::max(std::accumulate(parts.begin(), parts.end(), 0.0), 1e-30);
  for (double& part : parts) part *= std::pow(sum, 1 / overlap_order) / sum;
  parts[static_cast<std::size_t>(GpuUnit::dispatch_overhead)] += dispatch_nanoseconds;
  return parts;
}

double dispatch_time(const UnitTimes& times) {
  const UnitTimes parts = attributed_times(times);
  return std::accumulate(parts.begin(), parts.end(), 0.0);
}

}  // namespace cc
