// Starts the user's program with the recorder preloaded, and waits for it to write a frame. The two
// processes communicate through files in a temporary folder.
#pragma once

#include <functional>

#include "recorder/common/recording.hpp"
#include "support/os/running_program.hpp"

namespace cc {

/// A program that runs with the recorder preloaded.
class RecordedRun {
public:
  /// `frame` counts from 1, and 0 is the first that dispatches. Throws InputError.
  RecordedRun(const std::vector<std::string>& command, std::size_t frame);

  /// Returns once the frame is whole, though the program may go on. Throws Error, with the cause,
  /// if the program ends without one.
  recording::Frame wait_for_frame(const std::function<bool()>& interrupted);

  Ending wait_for_end(const std::function<bool()>& interrupted);

  /// Where the frame's files are.
  const Path& folder() const { return folder_.path(); }

private:
  /// Waits a moment. An interrupt that the program does not heed by itself is passed on.
  std::optional<Ending> poll(const std::function<bool()>& interrupted);
  std::string why_no_frame(const Ending& ending) const;

  std::string name_;
  std::size_t frame_;
  TemporaryFolder folder_;
  RunningProgram program_;
  int polls_since_interrupt_ = 0;
};

}  // namespace cc
