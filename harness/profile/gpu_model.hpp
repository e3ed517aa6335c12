// The GPU whose time `compare profile` estimates: how fast each of its units is, and how it splits
// memory into transactions. It is the device in use if peaks.toml knows that. For a CPU driver, or
// with no device, it is a small reference GPU. All rates are for the whole GPU, per nanosecond.
#pragma once

#include "compiler/interpreter/observers/transactions.hpp"
#include "harness/peak/physical_device.hpp"

namespace cc {

/// The defaults are the reference GPU's.
struct GpuModel {
  bool is_reference = true;
  std::string architecture_code;
  interpreter::MemoryGeometry geometry;
  double processors = 24;  ///< The blocks of hardware that a workgroup stays in.
  double clock_ghz = 1.8;
  double instructions = 24 * 128 * 1.8;  ///< For one invocation each, as the next three are.
  double fp64_instructions = 24 * 2 * 1.8;
  double special_functions = 24 * 16 * 1.8;
  double texels = 24 * 4 * 1.8;
  double matrix_flops = 24 * 1024 * 1.8;
  double l1_accesses =
      24 * 1.8;  ///< Passes through shared memory's banks, or lookups of a cache line.
  double memory_bytes = 272;
  double cache_size_bytes = assumed_cache_mib * 0x1p20;

  /// A sentence that says what is modelled.
  std::string description() const;
};

GpuModel gpu_model_for(const PhysicalDevice& device);

}  // namespace cc
