#include "harness/inspect/occupancy.hpp"

#include <cmath>
#include <regex>

namespace cc {
namespace {

/// The block of hardware that a workgroup stays in: NVIDIA's SM, AMD's compute unit or RDNA's pair
/// of them, Intel's subslice.
struct Processor {
  const char* architectures;
  double schedulers;
  double subgroups;  ///< That each scheduler holds.
  /// Each scheduler's registers and the step in which it gives them out, over all lanes; 0 where
  /// every subgroup has its own.
  double registers;
  double register_step;
  double shared_kib;
  double groups;
  double reserved_bytes = 0;  ///< Of shared memory, for each workgroup.
};

// From the CUDA guide's table of compute capabilities, Mesa's ac_gpu_info.c, and Intel's guide to
// optimising for its GPUs. The first that matches is used.
// clang-format off
constexpr std::array<Processor, 17> processors = {{
    {"sm_(5[03]|6[02])",       4,  16, 512 * 32,  8 * 32,  64,  32},
    {"sm_(52|61|7[02])",       4,  16, 512 * 32,  8 * 32,  96,  32},
    {"sm_75",                  4,  8,  512 * 32,  8 * 32,  64,  16},
    {"sm_80",                  4,  16, 512 * 32,  8 * 32,  164, 32, 1024},
    {"sm_86",                  4,  12, 512 * 32,  8 * 32,  100, 16, 1024},
    {"sm_(89|120)",            4,  12, 512 * 32,  8 * 32,  100, 24, 1024},
    {"sm_(90|10[03])",         4,  16, 512 * 32,  8 * 32,  228, 32, 1024},
    {"gfx803",                 4,  8,  256 * 64,  4 * 64,  64,  16},
    {"gfx([678]..|90[^8a])",   4,  10, 256 * 64,  4 * 64,  64,  16},
    {"gfx101.",                4,  20, 512 * 64,  4 * 64,  128, 32},
    {"gfx(110[01]|1151|12..)", 4,  16, 768 * 64,  12 * 64, 128, 32},
    {"gfx(103|11.).",          4,  16, 512 * 64,  8 * 64,  128, 32},
    {"intel_9\\..*",           8,  7,  0,         0,       64,  32},
    {"intel_11\\..*",          8,  7,  0,         0,       64,  32},
    {"intel_12\\.(0|10?)",     16, 7,  0,         0,       128, 64},
    {"intel_12\\.[57].",       16, 8,  0,         0,       128, 32},
    {"intel_20\\..*",          8,  8,  0,         0,       128, 64},
}};
// clang-format on

// On Vulkan and OpenGL, Hopper gives an SM's workgroups 48 KiB between them, as
// benchmarks/resident_workgroups shows. Other architectures have not been measured.
constexpr double hopper_graphics_shared_kib = 48;

}  // namespace

std::optional<Occupancy> occupancy_of(const std::string& architecture, const CodeFigures& code,
                                      std::size_t invocations) {
  const auto processor = std::ranges::find_if(processors, [&](const Processor& each) {
    return std::regex_match(architecture, std::regex(each.architectures));
  });
  const bool is_nvidia = architecture.starts_with("sm_");
  const double lanes = is_nvidia ? 32 : code.subgroup_size.value_or(0);
  if (processor == processors.end() || lanes == 0 || (processor->registers != 0 && !code.registers))
    return std::nullopt;
  const double in_group = std::ceil(static_cast<double>(invocations) / lanes);
  const double most = processor->schedulers * processor->subgroups;

  // AMD and Intel count only the workgroups that need a barrier.
  double groups = std::floor(most / in_group);
  if (in_group > 1 || is_nvidia) groups = std::min(groups, processor->groups);
  Occupancy::Limit limit =
      groups * in_group < most ? Occupancy::Limit::group_size : Occupancy::Limit::nothing;
  const auto allow = [&](double fitting, Occupancy::Limit cause) {
    if (std::floor(fitting) >= groups) return;
    groups = std::floor(fitting);
    limit = cause;
  };
  if (const double step = processor->register_step; step != 0) {
    const double each = step * std::ceil(std::max(code.registers.value_or(1), 1.0) * lanes / step);
    allow(processor->schedulers * std::floor(processor->registers / each) / in_group,
          Occupancy::Limit::registers);
  }
  if (const double shared = code.shared_bytes.value_or(0); shared != 0) {
    allow(processor->shared_kib * 1024 / (shared + processor->reserved_bytes),
          Occupancy::Limit::shared_memory);
    if (code.is_on_graphics_api && architecture == "sm_90")
      allow(hopper_graphics_shared_kib * 1024 / shared, Occupancy::Limit::shared_memory);
  }
  // What has compiled can run.
  return Occupancy{.share = std::max(groups, 1.0) * in_group / most,
                   .limit = limit,
                   .workgroups = std::max(groups, 1.0)};
}

}  // namespace cc
