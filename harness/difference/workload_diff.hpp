// Compares what two workloads compute, such as the captures of an OpenGL program and of its Vulkan
// port. Both run on one device and one API, so that no difference is the drivers'. Their dispatches
// are paired, and run one pair at a time. After a pair that agrees, the second workload goes on
// from the first one's results, so that rounding does not pile up.
#pragma once

#include "harness/difference/image_difference.hpp"
#include "harness/execute/loaded_job.hpp"

namespace cc {

enum class DifferenceCause : std::uint8_t {
  input,
  uniform,
  groups,
  sampler,
  format,
  shader,
  missing_pass
};
constexpr auto spellings(DifferenceCause) {
  return std::array{"input", "uniform", "groups", "sampler", "format", "shader", "missing-pass"};
}

struct FirstDifference {
  std::size_t pass = 0;  ///< Its number in the first workload.
  DifferenceCause cause = DifferenceCause::shader;
  std::string name;     ///< Of the uniform, the resource or the shader.
  std::string message;  ///< One sentence, which starts with the pass.
  std::string effect;   ///< How the pass's results differ.
};

struct PassPair {
  std::string first;  ///< Their labels. One is empty if that side lacks the pass.
  std::string second;
  std::string shader;
  std::string second_shader;
  bool operator==(const PassPair&) const = default;
};

struct WorkloadDiff {
  std::string api;                          ///< The one that ran both.
  std::vector<PassPair> pairs;              ///< That agree.
  std::vector<FirstDifference> difference;  ///< One or none.
  std::vector<PassPair> later_pairs;        ///< From the one that differs to the end.
  std::vector<ImageDifference> images;      ///< The inputs and results of that pair.
  std::vector<std::string> warnings;
};

/// `sides` are what messages call the two: "OpenGL" and "Vulkan", or their files.
WorkloadDiff diff_workloads(LoadedJob& first, LoadedJob& second,
                            const std::array<std::string, 2>& sides);

}  // namespace cc
