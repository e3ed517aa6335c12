#pragma once

#include "harness/measure/verify.hpp"

namespace cc {

struct Ballot {
  std::string api;
  Verdict* verdict = nullptr;
};

/// Judges the cases' outputs by each other. A case is right if it agrees with most of the APIs, or
/// where there is only one API, with most of its cases. Without a majority none is right.
void vote(const std::vector<Resource>& resources, const std::vector<Ballot>& ballots);

}  // namespace cc
