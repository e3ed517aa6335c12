#pragma once

#include "harness/verify/verify.hpp"

namespace cc {

struct Ballot {
  std::string api;
  Verification* verdict = nullptr;
};

/// Judges the cases' outputs by each other. A case is right if it agrees with most of the APIs, or
/// where there is only one API, with most of its cases. Without a majority none is right.
void cross_check(const std::vector<Resource>& resources, const std::vector<Ballot>& ballots);

}  // namespace cc
