#include <gmock/gmock.h>

#include "harness/peak/model.hpp"
#include "support/error.hpp"

namespace cc::peak_test {
namespace {

PhysicalDevice appraise(std::vector<DeviceInfo> infos, const std::vector<DeviceInfo>& monitors = {},
                        const std::string& overrides = "") {
  for (DeviceInfo& info : infos) info.api = info.api.empty() ? "opencl" : info.api;
  PhysicalDevice device = pair_devices(infos, monitors).at(0);
  PeakModel(overrides, "peaks.toml").describe(device);
  return device;
}

/// 0 stands for unknown.
double figure(const PhysicalDevice& device, const char* name) {
  return device.figure(name).value_or(0);
}

TEST(Peak, MatchesPublishedFigures) {
  struct Published {
    const char* name;
    double fp32_tflops, fp64_tflops, gbps;
  };
  const std::vector<Published> cards = {{"NVIDIA H100 80GB HBM3", 66.9, 33.5, 3350},
                                        {"NVIDIA H200", 66.9, 33.5, 4800},
                                        {"NVIDIA A100-SXM4-40GB", 19.5, 9.7, 1555},
                                        {"Tesla V100-SXM2-16GB", 15.7, 7.8, 900},
                                        {"NVIDIA GeForce RTX 2080 Ti", 13.4, 0.42, 616},
                                        {"NVIDIA GeForce RTX 4090", 82.6, 1.29, 1008},
                                        {"NVIDIA GeForce RTX 5090", 104.8, 1.64, 1792},
                                        {"Radeon RX Vega 56", 10.54, 0.66, 409.6},
                                        {"AMD Radeon RX 7900 XTX", 61.4, 0.96, 960},
                                        {"AMD Instinct MI250X", 23.9, 23.9, 1600},
                                        {"AMD Instinct MI300X", 163.4, 81.7, 5300},
                                        {"Intel(R) Arc(TM) A770 Graphics", 19.66, 0, 560},
                                        {"Intel(R) UHD Graphics 630", 0.461, 0.115, 0},
                                        {"Apple M1", 2.617, 0, 68},
                                        {"Apple M2", 3.579, 0, 100}};
  for (const Published& card : cards) {
    SCOPED_TRACE(card.name);
    const PhysicalDevice device = appraise({{.name = card.name}});
    EXPECT_NEAR(figure(device, "fp32") / 1000, card.fp32_tflops, 0.005 * card.fp32_tflops);
    EXPECT_NEAR(figure(device, "fp64") / 1000, card.fp64_tflops, 0.006 * card.fp64_tflops);
    EXPECT_NEAR(figure(device, "memory"), card.gbps, 0.005 * card.gbps);
  }
}

TEST(Peak, ComesFromNvmlForACardThatIsNotListed) {
  const PhysicalDevice device = appraise(
      {{.name = "New", .uuid = "1", .architecture = "sm_90", .units = 132, .clock_mhz = 1500}},
      {{.api = "nvml", .uuid = "1", .clock_mhz = 1980, .bus_bits = 5120, .memory_mhz = 2619}});
  EXPECT_NEAR(figure(device, "fp32"), 66908, 1);
  EXPECT_NEAR(figure(device, "memory"), 3352, 1);
  EXPECT_EQ(device.peak.at("fp32").formula, "132 units x 128 lanes x 2 x 1980 MHz");
}

TEST(Peak, DoublesComputeUnitsOnlyWhereAmdCountsPairs) {
  DeviceInfo info{.name = "gfx1101",
                  .driver = "3581.0 (HSA1.1,LC)",
                  .vendor_id = vendor::amd,
                  .architecture = "gfx1101",
                  .units = 30};
  EXPECT_EQ(figure(appraise({info}), "units"), 60);
  info = {.name = "AMD Radeon RX 7900 XTX (radeonsi, navi31)",
          .driver = "rusticl",
          .vendor_id = vendor::amd,
          .units = 96};
  EXPECT_EQ(figure(appraise({info}), "units"), 96);
}

TEST(Peak, DistrustsDriversClocks) {
  DeviceInfo info{.name = "Apple M4", .vendor_id = vendor::apple, .units = 10, .clock_mhz = 1000};
  EXPECT_EQ(figure(appraise({info}), "fp32"), 0);
  info = {.name = "RX 6900 XT", .architecture = "gfx1030", .units = 80, .clock_mhz = 0};
  EXPECT_EQ(figure(appraise({info}), "fp32"), 0);
  info.clock_mhz = 2015;
  EXPECT_TRUE(appraise({info}).peak.at("fp32").unverified);
  EXPECT_NEAR(figure(appraise({{.name = "RX 7900 XTX", .clock_mhz = 2304}}), "fp32"), 61440, 1);
}

TEST(Peak, CountsACpusCoresAndNotItsThreads) {
  const PhysicalDevice device =
      appraise({{.is_cpu = true, .units = 16, .clock_mhz = 3000}},
               {{.api = "cpuinfo", .is_cpu = true, .architecture = "x86_19_21+fma", .units = 8}});
  EXPECT_EQ(figure(device, "fp32"), 8 * 16 * 2 * 3);
}

TEST(Peak, KnowsMaliByName) {
  EXPECT_EQ(figure(appraise({{.name = "Mali-G710", .units = 10, .clock_mhz = 850}}), "fp32"), 1088);
}

TEST(Peak, YieldsToTheUser) {
  const std::string card = "[[card]]\nmatch = 'RTX 4090'\n";
  const std::vector<DeviceInfo> infos = {{.name = "NVIDIA GeForce RTX 4090"}};
  EXPECT_NEAR(figure(appraise(infos, {}, card + "clock_mhz = 1000"), "fp32"), 32768, 1);
  EXPECT_THROW(appraise(infos, {}, card + "clock = 1000"), InputError);
  EXPECT_THROW(appraise(infos, {}, card + "units = 0"), InputError);
}

std::vector<std::string> pairings(const std::vector<DeviceInfo>& infos) {
  std::vector<std::string> found;
  for (const PhysicalDevice& device : pair_devices(infos, {})) {
    std::string& text = found.emplace_back(device.id + " " + device.paired_by + ":");
    for (const DeviceInfo& info : device.apis) text += " " + info.api + std::to_string(info.index);
  }
  return found;
}

TEST(Pairing, TellsTwinsApartByUuid) {
  EXPECT_THAT(pairings({{.api = "vk", .index = 0, .name = "X", .uuid = "a"},
                        {.api = "vk", .index = 1, .name = "X", .uuid = "b"},
                        {.api = "cl", .index = 0, .name = "X", .uuid = "b"},
                        {.api = "cl", .index = 1, .name = "X", .uuid = "a"}}),
              testing::ElementsAre("gpu0 UUID: vk0 cl1", "gpu1 UUID: vk1 cl0"));
}

TEST(Pairing, FallsBackOnTheAddressAndThenTheName) {
  EXPECT_THAT(pairings({{.api = "vk", .name = "A", .uuid = "a", .pci_address = "1"},
                        {.api = "cl", .name = "B", .uuid = "b", .pci_address = "1"}}),
              testing::ElementsAre("gpu0 PCI address: vk0 cl0"));
  EXPECT_THAT(pairings({{.api = "vk", .name = "Intel(R) HD 530 (SKL GT2)"},
                        {.api = "gl", .name = "Mesa Intel(R) HD 530"}}),
              testing::ElementsAre("gpu0 name: vk0 gl0"));
}

TEST(Pairing, DoesNotGuessBetweenTwins) {
  EXPECT_EQ(pairings({{.api = "vk", .name = "X"},
                      {.api = "vk", .index = 1, .name = "X"},
                      {.api = "cl", .name = "X"}})
                .size(),
            3U);
}

TEST(Pairing, MakesCpuDriversOneDeviceAfterTheGpus) {
  EXPECT_THAT(pairings({{.api = "vk", .name = "llvmpipe", .is_cpu = true},
                        {.api = "cl", .name = "pthread", .is_cpu = true},
                        {.api = "gl", .name = "X"}}),
              testing::ElementsAre("gpu0 : gl0", "cpu host CPU: vk0 cl0"));
}

}  // namespace
}  // namespace cc::peak_test
