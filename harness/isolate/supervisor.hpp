// Runs trials from the main process, and survives their failures. If a worker crashes, hangs or
// loses its device, the supervisor marks that case as failed and starts a new worker for the rest.
#pragma once

#include "harness/isolate/isolated_task.hpp"

namespace cc {

struct TrialListener {
  std::function<void(const std::string& case_name, Stage)> progress = [](const auto&, Stage) {};
  /// Called for each trial in turn, once it has all of its rows.
  std::function<void(const Trial&, const Rows&)> finished = [](const auto&, const auto&) {};
};

/// A row for every case, in order, however many workers that takes. After an interrupt, only those
/// that were finished, and those that had tried candidates.
Rows run_trials(const Isolation& isolation, const RunTrials& request,
                const TrialListener& listener);

}  // namespace cc
