#include "harness/measure/energy.hpp"

#include <gtest/gtest.h>

namespace cc {
namespace {

std::vector<EnergyStep> steps_at(double watts, Seconds period, int count) {
  std::vector<EnergyStep> steps;
  steps.reserve(static_cast<std::size_t>(count));
  for (int i = 0; i < count; ++i)
    steps.push_back(
        {.time = Seconds{0.03} + i * period, .joules = 9000 + (i * watts * period.count())});
  return steps;
}

TEST(Energy, PowerIsTakenFromTheFirstStepToTheLast) {
  EXPECT_NEAR(mean_watts(steps_at(350, Seconds{0.1}, 5)).value_or(0), 350, 1e-6);
}

TEST(Energy, TooFewStepsOrTooShortASpanGiveNoFigure) {
  EXPECT_FALSE(mean_watts(steps_at(350, Seconds{1}, 4)));
  EXPECT_FALSE(mean_watts(steps_at(350, Seconds{0.01}, 20)));
}

TEST(Energy, AStepThatWasSeenLateDoesNotEndTheSpan) {
  for (const std::size_t late : {0U, 5U}) {
    std::vector<EnergyStep> steps = steps_at(350, Seconds{0.1}, 6);
    steps[late].time += Seconds{0.045};
    steps[late].unwatched = Seconds{0.05};
    EXPECT_NEAR(mean_watts(steps).value_or(0), 350, 1e-6);
    steps.erase(late == 0 ? steps.end() - 1 : steps.begin());
    EXPECT_FALSE(mean_watts(steps));
  }
}

TEST(Energy, ACounterThatIsAlwaysSlowToReadGivesAFigure) {
  std::vector<EnergyStep> steps = steps_at(350, Seconds{0.1}, 5);
  for (EnergyStep& step : steps) step.unwatched = Seconds{0.03};
  EXPECT_NEAR(mean_watts(steps).value_or(0), 350, 1e-6);
}

TEST(Energy, ACounterThatRunsBackGivesNoFigure) {
  EXPECT_FALSE(mean_watts(steps_at(-1, Seconds{0.1}, 9)));
}

TEST(Energy, ADeviceWithNoCounterIsNotKeptBusy) {
  std::size_t calls = 0;
  EXPECT_FALSE(measure_energy([] { return std::optional<double>(); }, [&] { return ++calls; }));
  EXPECT_EQ(calls, 0U);
}

}  // namespace
}  // namespace cc
