#pragma once

// This process loads no driver. Whatever does is a child, which may crash or hang.

#include "harness/measure/trial.hpp"

namespace cc {

struct Listener {
  std::function<void(const std::string& case_name, const std::string& step)> progress =
      [](const auto&, const auto&) {};
  /// Called for each trial in turn, once it has all of its rows.
  std::function<void(const Trial&, const std::vector<Row>&)> finished = [](const auto&,
                                                                           const auto&) {};
};

/// A row for every case, in order. After an interrupt, only those that were finished.
std::vector<Row> run_trials(const std::vector<Trial>& trials, const RunOptions& options,
                            const Listener& listener);

}  // namespace cc
