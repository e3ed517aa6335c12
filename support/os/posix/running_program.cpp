#include "support/os/running_program.hpp"

#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>
#include <spawn.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstring>
#include <fstream>
#include <iterator>
#include <thread>

#include "support/error.hpp"
#include "support/os/posix/spawn.hpp"

namespace cc {
namespace {

std::vector<char*> pointers_to(std::vector<std::string>& words) {
  std::vector<char*> pointers;
  pointers.reserve(words.size() + 1);
  for (std::string& word : words) pointers.push_back(word.data());
  pointers.push_back(nullptr);
  return pointers;
}

/// The children of the main thread, which is the one that adopts orphans.
std::vector<NativeHandle> own_children() {
  std::ifstream list(fmt::format("/proc/self/task/{}/children", getpid()));
  return {std::istream_iterator<NativeHandle>(list), {}};
}

}  // namespace

std::string Ending::text() const {
  return signal != 0 ? fmt::format("was killed by signal {} ({})", signal, strsignal(signal))
                     : fmt::format("exited with status {}", status);
}

Ending ending_of(int wait_status) {
  return WIFSIGNALED(wait_status) ? Ending{.signal = WTERMSIG(wait_status)}
                                  : Ending{.status = WEXITSTATUS(wait_status)};
}

int spawn(const std::string& file, std::vector<std::string> arguments,
          const std::map<std::string, std::string>& variables,
          posix_spawn_file_actions_t& actions) {
  std::vector<std::string> settings;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    if (!variables.contains(std::string(*entry, std::strcspn(*entry, "="))))
      settings.emplace_back(*entry);
  }
  for (const auto& [name, value] : variables) settings.push_back(fmt::format("{}={}", name, value));
  int pid = -1;
  const int error = posix_spawnp(&pid, file.c_str(), &actions, nullptr,
                                 pointers_to(arguments).data(), pointers_to(settings).data());
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) throw InputError("cannot run {}: {}", file, std::strerror(error));
  return pid;
}

RunningProgram::RunningProgram(const std::vector<std::string>& command,
                               const StartOptions& options) {
  Variables variables = options.variables;
  if (Path library = options.preloaded; !library.empty()) {
    // These separate the libraries of LD_PRELOAD.
    if (library.string().find_first_of(" :") != std::string::npos) {
      library = absolute(folder_.emplace().path()) / "preloaded.so";
      create_symlink(options.preloaded, library);
    }
    append_to_list(variables, "LD_PRELOAD", library);
  }
  if (options.follows_descendants) {
    // A shell may have given this process children, as for `> >(tee log)`.
    earlier_children_ = own_children();
    // From now on, a descendant whose parent ends becomes a child of this process.
    prctl(PR_SET_CHILD_SUBREAPER, 1UL);
  }
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  if (!options.output.empty())
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, options.output.c_str(),
                                     O_WRONLY | O_CREAT, 0600);
  process_ = spawn(command.front(), command, variables, actions);
}

RunningProgram::~RunningProgram() {
  if (ending_) return;
  kill(static_cast<pid_t>(process_), SIGKILL);
  waitpid(static_cast<pid_t>(process_), nullptr, 0);
}

std::optional<Ending> RunningProgram::wait(std::chrono::milliseconds patience) {
  std::this_thread::sleep_for(patience);
  if (int status = 0;
      !ending_ && waitpid(static_cast<pid_t>(process_), &status, WNOHANG) == process_)
    ending_ = ending_of(status);
  return ending_;
}

void RunningProgram::ask_to_end() const {
  if (!ending_) kill(static_cast<pid_t>(process_), SIGTERM);
}

bool RunningProgram::has_running_descendants() const {
  std::vector<NativeHandle> orphans = own_children();
  std::erase_if(orphans, [&](NativeHandle child) {
    return child == process_ || std::ranges::count(earlier_children_, child) != 0;
  });
  // One that has just ended still counts this time, since it may have left orphans of its own.
  for (const NativeHandle orphan : orphans) waitpid(static_cast<pid_t>(orphan), nullptr, WNOHANG);
  return !orphans.empty();
}

bool is_locked(const Path& file) {
  const int descriptor = open(file.c_str(), O_RDWR | O_CLOEXEC);
  if (descriptor < 0) return false;
  const bool locked = lockf(descriptor, F_TEST, 0) != 0;
  close(descriptor);
  return locked;
}

Path program_file() { return std::filesystem::read_symlink("/proc/self/exe"); }

Path own_code_file() {
  Dl_info symbol{};
  link_map* object = nullptr;
  dladdr1(reinterpret_cast<void*>(&own_code_file), &symbol, reinterpret_cast<void**>(&object),
          RTLD_DL_LINKMAP);
  // The loader has no name for the program itself.
  return *object->l_name == '\0' ? program_file() : std::filesystem::canonical(object->l_name);
}

}  // namespace cc
