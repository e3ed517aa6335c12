// The centre of the OpenGL recorder, a library that `compare capture` preloads into another
// program. The hooks in this folder tell one FrameRecorder of each dispatch, transfer, barrier and
// swap.
#pragma once

#include <atomic>
#include <functional>
#include <mutex>

#include "recorder/common/recording.hpp"

namespace cc::recorder {

/// An object of the program's, and a way to read it in the current context.
struct Readable {
  recording::Object object;
  std::function<Bytes()> read;  ///< Throws Unsupported.
};

/// Records the frame that is wanted, from its first dispatch to its swap or the program's end.
///
/// It reads each object before and after each command that uses it. What differs in between was
/// changed by other means, whichever those were, so that uploads and draws need no hooks.
class FrameRecorder {
public:
  FrameRecorder();

  bool is_recording() const { return phase_ == Phase::recording; }
  bool wants_dispatch() const {
    return is_recording() || (phase_ == Phase::waiting && (wanted_ == 0 || wanted_ == number_));
  }
  /// Likewise, and if not, it leaves word of the first frame that had one.
  bool takes_dispatch();
  bool is_done() const { return phase_ == Phase::done; }

  /// `run` makes the program's call, and is called once whatever else happens. `describe` comes
  /// before it, and may throw Unsupported.
  void record(const char* call, const std::function<recording::Command()>& describe,
              const std::function<void()>& run);

  // For `describe`. The first two return places in the frame's lists.
  std::size_t add_object(const Readable& readable, bool may_be_written);
  std::size_t add_program(const recording::Program& program);
  void add_includes(const std::map<std::string, std::string>& includes,
                    const std::vector<std::string>& paths);
  void add_note(const std::string& note);
  const recording::Program& program(std::size_t place) const { return frame_.programs[place]; }
  std::size_t size_bytes(std::size_t object) const { return tracked_[object].contents.size(); }

  void note_context() const;
  void note_barrier(std::uint32_t bits);
  void note_other_work(recording::OtherWork work) {
    if (is_recording()) other_work_.at(static_cast<std::size_t>(work)) = true;
  }
  void note_swap();
  void note_exit();

private:
  enum class Phase : std::uint8_t { waiting, recording, done };

  struct Tracked {
    Bytes contents;
    std::size_t changed_by = recording::none;  ///< The command, until that has been saved.
  };

  /// Returns false if another process was first.
  bool begin();
  void finish();
  void give_up(const std::string& reason);
  void complete(recording::Command command);
  void save(std::size_t object, const Range& range, std::size_t command);
  void save_result(std::size_t object);

  std::filesystem::path folder_;
  std::size_t wanted_ = 0;
  std::atomic<Phase> phase_ = Phase::done;
  std::atomic<std::size_t> number_ = 1;
  std::atomic<std::uint32_t> barriers_ = 0;
  std::array<std::atomic<bool>, spellings(recording::OtherWork{}).size()> other_work_ = {};
  std::atomic<bool> has_passed_dispatch_ = false;
  int process_ = 0;  ///< A fork of the one that records must not.

  std::recursive_timed_mutex mutex_;  ///< The program's debug callback may make calls of its own.
  bool is_in_command_ = false;
  recording::Frame frame_;
  std::map<std::string, std::size_t> objects_;
  std::vector<Tracked> tracked_;
  std::map<std::size_t, Readable> targets_;  ///< Of the command in hand.
  std::size_t files_ = 0;
};

/// The process's one.
FrameRecorder& frame_recorder();

}  // namespace cc::recorder
