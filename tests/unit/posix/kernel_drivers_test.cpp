#include <gtest/gtest.h>

#include "backends/monitors/posix/driver_answers.hpp"

namespace cc {
namespace {

TEST(KernelDrivers, CountFourTransfersAClockForHbm3) {
  constexpr std::uint32_t hbm = 6;
  EXPECT_EQ(amd_transfers_a_clock(hbm, 4096), 2);
  EXPECT_EQ(amd_transfers_a_clock(hbm, 8192), 4);
}

TEST(KernelDrivers, ReadIntelsClockAndTopology) {
  const TemporaryFolder i915;
  const TemporaryFolder xe;
  EXPECT_EQ(intel_clock_mhz(xe.path()), 0);
  for (const Path& file :
       {i915.path() / "drm/card1/gt_RP0_freq_mhz", xe.path() / "tile0/gt0/freq0/rp0_freq"}) {
    create_directories(file.parent_path());
    write_file(file, "1950\n");
  }
  create_directories(i915.path() / "drm/renderD128");
  EXPECT_EQ(intel_clock_mhz(i915.path()), 1950);
  EXPECT_EQ(intel_clock_mhz(xe.path()), 1950);
  // Seven cores of eight engines, and a second tile that only decodes video.
  const auto answer = std::to_array<std::uint32_t>(
      {0x10000, 4, 0xFE, 0x20000, 4, 0xFE, 0x50000, 4, 0xFF, 0x20001, 4, 1});
  EXPECT_EQ(xe_engines(std::as_bytes(std::span(answer))), 56U);
  EXPECT_EQ(xe_engines(std::as_bytes(std::span(answer)).first(10)), 0U);
}

}  // namespace
}  // namespace cc
