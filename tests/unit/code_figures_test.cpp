#include "harness/results/code_figures.hpp"

#include <gtest/gtest.h>

namespace cc::code_figures_test {
namespace {

TEST(CodeFigures, LocalMemoryIsScratchOnNvidiasVulkanAndSharedOnOpenCl) {
  const CodeFigures vulkan =
      code_figures({{"Stack Size", 16}, {"Local Memory Size", 2000}, {"Shared Memory Size", 512}});
  EXPECT_EQ(vulkan.scratch_bytes, 2016);
  EXPECT_EQ(vulkan.shared_bytes, 512);
  const CodeFigures opencl = code_figures({{"Private memory", 16}, {"Local memory", 2000}});
  EXPECT_EQ(opencl.scratch_bytes, 16);
  EXPECT_EQ(opencl.shared_bytes, 2000);
}

}  // namespace
}  // namespace cc::code_figures_test
