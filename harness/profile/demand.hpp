// The time model of `compare profile`. A Demand is what some code asks of each unit of a GPU. Each
// unit would need a certain time for its part, at its peak rate. The units work at the same time,
// so the slowest mostly decides the time of a dispatch, and is said to limit it.
#pragma once

#include <array>

#include "harness/profile/gpu_model.hpp"
#include "support/spelling.hpp"

namespace cc {

/// Instructions are counted once for each subgroup that issues them.
struct Demand {
  double instructions = 0;
  double fp64_instructions = 0;
  double special_functions = 0;
  double matrix_flops = 0;
  double texels = 0;
  double bank_passes = 0;
  double cache_lines = 0;   ///< Lookups in the L1 cache.
  double cache_bytes = 0;   ///< Traffic with the last-level cache.
  double memory_bytes = 0;  ///< Traffic with memory.
  double atomic_sectors = 0;
  double serial_atomics = 0;  ///< Those at the busiest address, which happen one after another.
  double wait_clocks = 0;     ///< What subgroups spend waiting for results, summed over them all.
  double workgroups = 0;

  static constexpr std::array members = {&Demand::instructions,
                                         &Demand::fp64_instructions,
                                         &Demand::special_functions,
                                         &Demand::matrix_flops,
                                         &Demand::texels,
                                         &Demand::bank_passes,
                                         &Demand::cache_lines,
                                         &Demand::cache_bytes,
                                         &Demand::memory_bytes,
                                         &Demand::atomic_sectors,
                                         &Demand::serial_atomics,
                                         &Demand::wait_clocks,
                                         &Demand::workgroups};

  Demand& operator+=(const Demand& other);
  Demand operator*(double factor) const;
};

enum class GpuUnit : std::uint8_t {
  arithmetic,
  special_functions,
  memory,
  shared_memory,
  texture,
  atomics,
  dispatch_overhead,
  latency
};
constexpr auto spellings(GpuUnit) {
  return std::array{"arithmetic", "special functions", "memory", "shared memory", "texture",
                    "atomics",    "dispatch overhead", "latency"};
}

/// In nanoseconds, by GpuUnit.
using UnitTimes = std::array<double, spellings(GpuUnit{}).size()>;

/// How a dispatch fills the GPU.
struct Filling {
  double processors = 1;  ///< The share of them that get a workgroup.
  double subgroups = 1;   ///< How many run at once, and so wait at once.
};

UnitTimes unit_times(const Demand& demand, const Filling& filling, const GpuModel& gpu);

/// How much of a dispatch's time each unit accounts for. Their sum is the time.
UnitTimes attributed_times(const UnitTimes& times);

double dispatch_time(const UnitTimes& times);

/// Even an empty dispatch takes this long, with the barrier after it.
inline constexpr double dispatch_nanoseconds = 2000;

}  // namespace cc
