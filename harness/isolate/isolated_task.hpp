// Runs one request in a worker process. The main process never loads a driver, because drivers may
// crash or hang. It starts a worker, reads its messages, and ends it if it takes too long.
#pragma once

#include "harness/isolate/protocol.hpp"
#include "support/os/child_process.hpp"

namespace cc {

/// What workers are started with.
struct Isolation {
  std::span<const Backend> backends;
  Catalog catalog;
  WorkerSetup setup;
  /// Once it is true, nothing is waited for.
  std::function<bool()> interrupted = [] { return false; };
  /// The command that starts workers on other drivers than the system's. It is usually empty.
  std::vector<std::string> launcher;
};

struct Outcome {
  std::string failure;   ///< What it threw or how it died; empty if it finished.
  bool crashed = false;  ///< It died or hung, rather than threw.
};

/// A request, started at once in a worker of its own.
class IsolatedTask {
public:
  IsolatedTask(const Isolation& isolation, const Request& request);

  /// The next message, if one comes soon.
  std::optional<Message> poll();

  /// How the worker went, once it has closed its channel: "was killed by signal 11 (...)".
  std::optional<std::string> death();

  /// Gives `hear` each message as it comes.
  Outcome wait(Seconds timeout, const std::function<void(const Message&)>& hear);

  /// The time that wait() allows counts from now.
  void restart_clock() { age_ = {}; }

private:
  const Isolation* isolation_;
  ChildProcess child_;
  Stopwatch age_;
};

}  // namespace cc
