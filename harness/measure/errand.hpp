#pragma once

#include "support/platform.hpp"
#include "support/stopwatch.hpp"

namespace cc {

struct Outcome {
  std::vector<std::string> lines;  ///< What it sent before it ended.
  std::string failure;             ///< What it threw or how it died; empty if it finished.
  bool crashed = false;            ///< It died or hung, rather than threw.
};

/// Work that loads a driver, started at once in a process of its own.
class Errand {
public:
  explicit Errand(const std::function<void(const SendLine&)>& body);

  /// `hear` is given each line as it comes, and returns true to lift the timeout.
  Outcome wait(Seconds timeout, const std::function<bool(const std::string&)>& hear = {});

private:
  ChildProcess child_;
  Stopwatch age_;
};

}  // namespace cc
