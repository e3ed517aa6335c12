#include "harness/verify/mismatch_hints.hpp"

#include <fmt/format.h>
#include <spirv/unified1/GLSL.std.450.h>

#include "compiler/spirv/module.hpp"
#include "harness/execute/batch_scheduler.hpp"
#include "harness/execute/loop_test.hpp"
#include "harness/verify/cross_check.hpp"
#include "support/text.hpp"

namespace cc {
namespace {

/// What a job's shaders hold that leaves drivers room to differ.
struct Latitude {
  std::set<std::string> inexact;  ///< Keys of Api::accuracy_bounds.
  bool relaxed = false;
  bool samples = false;
};

const char* inexact_kind(const Instruction& instruction) {
  if (instruction.op == SpvOpFDiv || instruction.op == SpvOpFMod) return "division";
  if (instruction.op != SpvOpExtInst) return nullptr;
  const std::uint32_t function = instruction[1];
  if (function >= GLSLstd450Sin && function <= GLSLstd450Atan2) return "sin";
  if (function >= GLSLstd450Pow && function <= GLSLstd450Log2) return "exp";
  constexpr std::array<std::uint32_t, 6> roots = {GLSLstd450Sqrt,      GLSLstd450InverseSqrt,
                                                  GLSLstd450Length,    GLSLstd450Distance,
                                                  GLSLstd450Normalize, GLSLstd450Refract};
  return std::ranges::count(roots, function) != 0 ? "sqrt" : nullptr;
}

Latitude latitude_of(const Job& job, const std::string& api) {
  Latitude latitude;
  for (const Kernel& kernel : job.kernels) {
    const Module module(kernel.code_for(api).shader->spirv);
    for (const Instruction& instruction : module.instructions()) {
      if (const char* kind = inexact_kind(instruction)) latitude.inexact.insert(kind);
      if (instruction.op == SpvOpDecorate && instruction[1] == SpvDecorationRelaxedPrecision)
        latitude.relaxed = true;
    }
  }
  latitude.samples =
      std::ranges::any_of(job.resources,
                          [](const Resource& resource) {
                            return resource.image && resource.image->sampled &&
                                   resource.declared.sampler.blends();
                          }) ||
      std::ranges::any_of(job.workload->samplers, &SamplerSpec::blends, &NamedSampler::spec);
  return latitude;
}

std::string error_beside_bounds(const Difference& difference, const Latitude& latitude,
                                const Api& api) {
  std::vector<std::string> bounds = {"sums and products, 0.5 ULP"};
  for (const auto& [kind, bound] : api.accuracy_bounds) {
    if (latitude.inexact.contains(kind)) bounds.push_back(fmt::format("{}, {}", kind, bound));
  }
  return fmt::format(
      "The largest floating-point errors are {:.3g} absolute and {:.3g} ULP. For one operation, "
      "{} allows: {}.",
      difference.largest_float_error, difference.largest_ulps, api.title, fmt::join(bounds, "; "));
}

/// The first output that a second run from the same contents does not repeat.
std::optional<std::string> unrepeatable_output(LoadedJob& loaded, const Verification& first) {
  if (first.outputs.empty()) return std::nullopt;
  loaded.restore();
  BatchScheduler(loaded).iterate();
  for (const auto& [name, found] : verify(loaded).outputs) {
    if (find_difference(loaded.job().resource(name), first.outputs.at(name), found)) return name;
  }
  return std::nullopt;
}

}  // namespace

std::vector<std::string> mismatch_hints(LoadedJob& loaded, const Verification& verdict,
                                        const std::function<std::size_t()>& count_loop_iterations) {
  if (!verdict.mismatch) return {};
  const Difference& difference = *verdict.mismatch;
  const Api& api = loaded.session().backend().api;
  const Latitude latitude = latitude_of(loaded.job(), api.name);
  std::vector<std::string> hints;
  if (loaded.job().makes_uneven_mipmaps())
    hints.emplace_back(
        "A `mipmaps` pass halves an odd side. OpenGL leaves that filter to the driver, and "
        "Vulkan's "
        "blit skips texels, so a port must make such levels with a shader of its own to match.");
  if (difference.all_like_nan && !difference.first.scalar.is_normalised())
    hints.emplace_back(
        "Each value that differs is a NaN on one side. GLSL leaves open when a NaN arises and how "
        "it spreads.");
  if (difference.all_like_nan && difference.first.scalar.is_normalised() &&
      !latitude.inexact.empty())
    hints.emplace_back(
        "Each value that differs is 0 or an end of the format's range, and the shader can make a "
        "NaN. Drivers differ in just that way when they store a NaN, and GLSL leaves it open.");
  if (difference.largest_float_error > 0)
    hints.push_back(error_beside_bounds(difference, latitude, api));
  if (!difference.has_integers && difference.largest_error < 0x1p-100)
    hints.emplace_back(
        "The errors are about as small as denormals, which any driver may take for zero.");
  if (difference.is_within(0x1p-6)) {
    hints.push_back(
        fmt::format("The errors are under {:.2g} of the values, which rounding{}{} may explain. If "
                    "that is good enough, set check = {{ rel, abs }} in a workload file.",
                    1.05 * difference.largest_share, latitude.samples ? " or linear filtering" : "",
                    latitude.relaxed ? " or mediump values in 16 bits" : ""));
  }
  if (loaded.job().workload->growth && !verdict.undecided.empty() &&
      difference.largest_share >= 0x1p-6)
    hints.emplace_back(
        "The inputs are guesses, which may make the shader divide by zero or do something else "
        "that "
        "GLSL leaves open. Give it real ones, from 'compare init', before you blame a driver.");
  if (const auto name = unrepeatable_output(loaded, verdict))
    hints.push_back(fmt::format(
        "Two runs on this API gave different contents of '{}': invocations race, or read "
        "memory that was never set.",
        *name));
  if (const std::optional<double> cap = loop_cap(loaded.session())) {
    if (const auto iterations = static_cast<double>(count_loop_iterations());
        *cap > 0 && iterations >= *cap)
      hints.push_back(fmt::format(
          "This driver silently ends an invocation's loops after {} iterations in all, and in the "
          "interpreter an invocation made {}.",
          with_commas(*cap), with_commas(iterations)));
  }
  return hints;
}

}  // namespace cc
