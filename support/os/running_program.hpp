// Runs another program, such as git or an application that is being captured.
#pragma once

#include <chrono>
#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "support/os/files.hpp"

namespace cc {

/// How a process ended.
struct Ending {
  int status = 0;
  int signal = 0;  ///< Windows has none. There, the status of a crash is its exception's code.

  bool is_clean() const { return status == 0 && signal == 0; }
  /// "exited with status 1", or "was killed by signal 11 (Segmentation fault)".
  std::string text() const;
};

using Variables = std::map<std::string, std::string>;

/// Puts the item after those that the user's environment has in the list of that name.
void append_to_list(Variables& variables, const char* name, const std::string& item);

struct StartOptions {
  Variables variables;  ///< They are added to the environment.
  Path output;          ///< A file that takes the place of standard output.
  /// A library that is loaded into the program before the program's own code runs.
  Path preloaded;
  bool follows_descendants = false;  ///< It is needed for `has_running_descendants`.
};

/// Another program, with this one's streams and folder. It is killed if it is not waited for.
class RunningProgram : NonCopyable {
public:
  /// Throws InputError if it cannot be started.
  RunningProgram(const std::vector<std::string>& command, const StartOptions& options);
  ~RunningProgram() override;

  /// Nothing if it still runs after that long.
  std::optional<Ending> wait(std::chrono::milliseconds patience);

  void ask_to_end() const;

  /// Whether a program that it has started has outlived its parent, and may still be running. This
  /// process must have started no other since.
  bool has_running_descendants() const;

private:
  std::optional<TemporaryFolder> folder_;  ///< For a link to the preloaded library.
  NativeHandle process_ = -1;
  std::shared_ptr<void> job_;  ///< On Windows, it holds the program and all that it starts.
  std::vector<NativeHandle> earlier_children_;  ///< On Linux, those that it did not start.
  std::optional<Ending> ending_;
};

/// Whether some process holds a lock on the file.
bool is_locked(const Path& file);

/// The file of this program.
Path program_file();

/// The file that holds this code: the program, or the shared library that it uses.
Path own_code_file();

}  // namespace cc
