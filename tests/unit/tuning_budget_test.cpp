#include <gtest/gtest.h>

#include "harness/tune/tuner.hpp"
#include "support/os/files.hpp"

namespace cc {
namespace {

double budget_in_seconds(const Path& file, const std::string& architecture) {
  Workload workload;
  workload.file = file;
  workload.tune_seconds = 0.5;
  return tuning_budget(workload, {.architecture_code = architecture}).count();
}

TEST(TuningBudget, ABuiltInWorkloadGetsLongerOnDevicesThatItsDefaultsWereNotChosenFor) {
  const Path saxpy = built_in_path("kernels/saxpy/saxpy.toml");
  EXPECT_EQ(budget_in_seconds(saxpy, "sm_90"), 0.5);
  EXPECT_EQ(budget_in_seconds(saxpy, "gfx1100"), 2.5);
  EXPECT_EQ(budget_in_seconds(saxpy, ""), 2.5);
}

TEST(TuningBudget, AUsersWorkloadGetsWhatItAsksForOnEveryDevice) {
  EXPECT_EQ(budget_in_seconds("heat.toml", "sm_90"), 0.5);
  EXPECT_EQ(budget_in_seconds("heat.toml", "gfx1100"), 0.5);
}

}  // namespace
}  // namespace cc
