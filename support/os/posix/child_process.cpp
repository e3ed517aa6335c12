#include "support/os/child_process.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <utility>

#include "support/error.hpp"
#include "support/os/platform.hpp"
#include "support/os/posix/spawn.hpp"
#include "support/os/running_program.hpp"

namespace cc {
namespace {

/// A program that uses the library may read arguments of its own before it registers its workloads,
/// so a worker gets those that the process was started with.
std::vector<std::string> own_arguments() {
  std::ifstream file("/proc/self/cmdline");
  std::vector<std::string> arguments;
  for (std::string word; std::getline(file, word, '\0');) arguments.push_back(word);
  return arguments;
}

}  // namespace

std::unique_ptr<LineChannel> parent_channel() {
  const std::optional<std::string> number = environment(channel_variable);
  if (!number) return nullptr;
  unsetenv(channel_variable);
  const int socket = std::stoi(*number);
  fcntl(socket, F_SETFD, FD_CLOEXEC);
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  prctl(PR_SET_NAME, program_invocation_short_name);
  // The parent gets Ctrl-C too, and decides when its child ends.
  std::signal(SIGINT, SIG_IGN);
  std::signal(SIGHUP, SIG_IGN);
  return std::make_unique<LineChannel>(socket);
}

LineChannel::~LineChannel() { close(static_cast<int>(end_)); }

void LineChannel::write_all(std::string_view bytes) const {
  while (!bytes.empty()) {
    const ssize_t sent = ::send(static_cast<int>(end_), bytes.data(), bytes.size(), MSG_NOSIGNAL);
    if (sent < 0 && errno != EINTR) return;
    if (sent > 0) bytes.remove_prefix(static_cast<std::size_t>(sent));
  }
}

bool LineChannel::read_some(std::chrono::milliseconds patience) {
  pollfd request{.fd = static_cast<int>(end_), .events = POLLIN, .revents = 0};
  if (poll(&request, 1, static_cast<int>(patience.count())) <= 0) return false;
  std::array<char, 65536> chunk{};
  const ssize_t size = read(request.fd, chunk.data(), chunk.size());
  ended_ = size == 0 || (size < 0 && errno != EINTR);
  if (size > 0) pending_.append(chunk.data(), static_cast<std::size_t>(size));
  return size > 0;
}

ChildProcess::ChildProcess(const std::vector<std::string>& launcher) : channel_(start(launcher)) {}

NativeHandle ChildProcess::start(const std::vector<std::string>& launcher) {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
    throw Error("cannot open a channel to a worker: {}", std::strerror(errno));
  const LineChannel childs_end(ends[1]);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  // Duplicating a descriptor onto itself keeps it open in the child.
  posix_spawn_file_actions_adddup2(&actions, ends[1], ends[1]);
  posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO);
  std::vector<std::string> arguments = own_arguments();
  // This name still leads to the running program after a rebuild has replaced its file.
  std::string file = "/proc/self/exe";
  if (!launcher.empty()) {
    file = launcher.front();
    arguments.front() = program_file();
    arguments.insert(arguments.begin(), launcher.begin(), launcher.end());
  }
  process_ = spawn(file, arguments, {{channel_variable, std::to_string(ends[1])}}, actions);
  return ends[0];
}

ChildProcess::~ChildProcess() {
  if (process_ <= 0) return;
  kill(static_cast<pid_t>(process_), SIGKILL);
  waitpid(static_cast<pid_t>(process_), nullptr, 0);
}

std::string ChildProcess::finish() {
  const auto pid = static_cast<pid_t>(std::exchange(process_, -1));
  if (!channel_.ended()) kill(pid, SIGKILL);
  int status = 0;
  waitpid(pid, &status, 0);
  return ending_of(status).text();
}

}  // namespace cc
