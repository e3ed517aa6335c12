// Starts a worker process, and gives the two processes a channel that carries lines of text. A
// worker is this program started again with the same arguments. It inherits no memory, and learns
// that it is a worker from `parent_channel`. harness/isolate builds on this.
#pragma once

#include <chrono>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "support/os/files.hpp"

namespace cc {

/// A worker finds its end of the channel in this environment variable.
inline constexpr const char* channel_variable = "COMPARE_WORKER_CHANNEL";

/// One end of a two-way channel of lines.
class LineChannel : NonCopyable {
public:
  explicit LineChannel(NativeHandle end) : end_(end) {}
  ~LineChannel() override;

  /// The line is dropped if the other end has gone.
  void send(const std::string& line) const { write_all(line + '\n'); }

  /// Nothing when the other end has gone, the time is up or a signal came.
  std::optional<std::string> receive(std::chrono::milliseconds patience);

  bool ended() const { return ended_; }

private:
  void write_all(std::string_view bytes) const;
  /// Adds what arrives within that time to `pending_`, and returns whether anything did.
  bool read_some(std::chrono::milliseconds patience);

  NativeHandle end_;
  bool ended_ = false;
  std::string pending_;
};

/// Returns the channel to the parent if this process is a worker, and null otherwise. From then on
/// a worker ignores Ctrl-C, and dies with its parent.
std::unique_ptr<LineChannel> parent_channel();

/// A worker process. What it prints goes to standard error.
class ChildProcess : NonCopyable {
public:
  /// `launcher` is a command that runs the program named after it, as `env` does. It may be empty.
  explicit ChildProcess(const std::vector<std::string>& launcher);
  ~ChildProcess() override;

  LineChannel& channel() { return channel_; }

  /// Ends the child if need be, and says how it went: "was killed by signal 11 (...)".
  std::string finish();

private:
  /// Sets `process_`, and returns the parent's end of the channel.
  NativeHandle start(const std::vector<std::string>& launcher);

  NativeHandle process_ = -1;
  LineChannel channel_;
};

}  // namespace cc
