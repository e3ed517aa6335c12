// Works out what the host code of a Vulkan port has to set up: descriptor set layouts,
// push-constant ranges, usage flags and image layout transitions. Names are Vulkan's, without their
// prefixes.
#pragma once

#include "compiler/spirv/rewrite.hpp"
#include "harness/job/job.hpp"

namespace cc {

struct LayoutBinding {
  Descriptor place;
  std::string name;
  std::string type;
  std::uint32_t count = 1;
  bool operator==(const LayoutBinding&) const = default;
};

struct PipelineLayout {
  std::string shader;
  std::vector<LayoutBinding> bindings;  ///< In order of set and binding.
  std::size_t push_constant_bytes = 0;  ///< One range, from offset 0.
  bool operator==(const PipelineLayout&) const = default;
};

struct ResourceUsage {
  std::string name;
  bool is_image = false;
  std::set<std::string> flags;
};

struct LayoutTransition {
  const Pass* before = nullptr;
  std::string image;
  Range levels;
  std::string from;
  std::string to;
  bool is_in_later_iterations = false;  ///< And not in the first.
};

struct HostNeeds {
  std::vector<PipelineLayout> layouts;
  std::vector<ResourceUsage> usages;
  std::vector<LayoutTransition> transitions;
};

HostNeeds host_needs(const Job& job);

}  // namespace cc
