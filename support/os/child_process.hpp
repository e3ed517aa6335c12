// Starts a worker process, and gives the two processes a channel that carries lines of text.
// harness/isolate builds on this.
#pragma once

#include <chrono>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "support/non_copyable.hpp"

namespace cc {

/// One end of a two-way channel of lines.
class LineChannel : NonCopyable {
public:
  explicit LineChannel(int socket) : socket_(socket) {}
  ~LineChannel() override;

  /// The channel of a worker that a launcher started, which is its standard input.
  static LineChannel on_standard_input();

  /// The line is dropped if the other end has gone.
  void send(std::string line) const;

  /// Nothing when the other end has gone, the time is up or a signal came.
  std::optional<std::string> receive(std::chrono::milliseconds patience);

  bool ended() const { return ended_; }
  int socket() const { return socket_; }

private:
  int socket_;
  bool ended_ = false;
  std::string pending_;
};

/// A process that runs `body` and never outlives its parent. What it prints goes to standard error.
class ChildProcess : NonCopyable {
public:
  explicit ChildProcess(const std::function<void(LineChannel& parent)>& body);
  ~ChildProcess() override;

  LineChannel& channel() { return channel_; }

  /// Ends the child if need be, and says how it went: "was killed by signal 11 (...)".
  std::string finish();

private:
  /// Sets `pid_`, and returns the parent's socket.
  int start(const std::function<void(LineChannel&)>& body);

  int pid_ = -1;
  LineChannel channel_;
};

}  // namespace cc
