#pragma once

#include "harness/measure/station.hpp"
#include "harness/study/doctor.hpp"

namespace cc {

struct SelfTest {
  const char* name;
  std::vector<Finding> (*run)(Station&);
};

std::span<const SelfTest> self_tests();

}  // namespace cc
