// The image layouts that the Vulkan back end executes and `port` prints.

#include <gmock/gmock.h>

#include "backends/vulkan/plan.hpp"

namespace cc::vulkan_plan_test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using vulkan::Transition;
using enum vulkan::ImageLayout;

TEST(VulkanPlan, OneLevelIsSampledWhileTheNextIsStored) {
  vulkan::WantedLayouts wanted;
  wanted.add(MemoryUse::sampled, false, {.first = 0, .count = 2});
  wanted.add(MemoryUse::image, true, {.first = 2, .count = 1});
  vulkan::LayoutTracker image(4, transfer_dst_optimal);
  EXPECT_THAT(image.step(wanted),
              ElementsAre(Transition{{0, 2}, transfer_dst_optimal, shader_read_only_optimal},
                          Transition{{2, 1}, transfer_dst_optimal, general}));
  EXPECT_THAT(image.step(wanted), IsEmpty());
}

TEST(VulkanPlan, AViewThatHoldsAStoredLevelIsGeneralThroughout) {
  vulkan::WantedLayouts wanted;
  wanted.add(MemoryUse::sampled, false, {.first = 0, .count = 2});
  wanted.add(MemoryUse::sampled, false, {.first = 1, .count = 2});
  wanted.add(MemoryUse::image, true, {.first = 2, .count = 1});
  EXPECT_THAT(vulkan::LayoutTracker(4).step(wanted),
              ElementsAre(Transition{{0, 3}, undefined, general}));
}

TEST(VulkanPlan, MipmapsLeaveAllLevelsButTheLastAsSources) {
  vulkan::WantedLayouts wanted;
  wanted.add(MemoryUse::mipmaps, true, {.count = 3});
  vulkan::LayoutTracker image(3);
  image.step(wanted);
  EXPECT_THAT(image.layouts(),
              ElementsAre(transfer_src_optimal, transfer_src_optimal, transfer_dst_optimal));
}

}  // namespace
}  // namespace cc::vulkan_plan_test
