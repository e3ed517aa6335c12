#include "support/os/child_process.hpp"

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
#include <utility>

#include "support/error.hpp"
#include "support/os/running_program.hpp"

namespace cc {
namespace {

[[noreturn]] void run_child(int socket, const std::function<void(LineChannel&)>& body) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  // The parent hears Ctrl-C too, and decides when its child ends.
  std::signal(SIGINT, SIG_IGN);
  std::signal(SIGHUP, SIG_IGN);
  std::signal(SIGTERM, SIG_DFL);
  dup2(STDERR_FILENO, STDOUT_FILENO);
  LineChannel parent(socket);
  int status = EXIT_SUCCESS;
  try {
    body(parent);
  } catch (const std::exception& error) {
    fmt::print(stderr, "compare: {}\n", message_of(error));
    status = EXIT_FAILURE;
  }
  std::fflush(stdout);
  // The parent's exit handlers are not ours to run.
  _exit(status);
}

}  // namespace

LineChannel LineChannel::on_standard_input() { return LineChannel(STDIN_FILENO); }

LineChannel::~LineChannel() { close(socket_); }

void LineChannel::send(std::string line) const {
  line += '\n';
  for (std::string_view rest = line; !rest.empty();) {
    const ssize_t sent = ::send(socket_, rest.data(), rest.size(), MSG_NOSIGNAL);
    if (sent < 0 && errno != EINTR) return;
    if (sent > 0) rest.remove_prefix(static_cast<std::size_t>(sent));
  }
}

std::optional<std::string> LineChannel::receive(std::chrono::milliseconds patience) {
  while (pending_.find('\n') == std::string::npos) {
    pollfd request{.fd = socket_, .events = POLLIN, .revents = 0};
    if (ended_ || poll(&request, 1, static_cast<int>(patience.count())) <= 0) return std::nullopt;
    std::array<char, 65536> chunk{};
    const ssize_t size = read(socket_, chunk.data(), chunk.size());
    ended_ = size == 0 || (size < 0 && errno != EINTR);
    if (size <= 0) return std::nullopt;
    pending_.append(chunk.data(), static_cast<std::size_t>(size));
  }
  const std::size_t end = pending_.find('\n');
  std::string line = pending_.substr(0, end);
  pending_.erase(0, end + 1);
  return line;
}

ChildProcess::ChildProcess(const std::function<void(LineChannel&)>& body) : channel_(start(body)) {}

int ChildProcess::start(const std::function<void(LineChannel&)>& body) {
  std::array<int, 2> ends{};
  std::fflush(nullptr);
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
    throw Error("cannot open a channel to a worker: {}", std::strerror(errno));
  pid_ = fork();
  if (pid_ < 0) throw Error("cannot start a worker: {}", std::strerror(errno));
  if (pid_ == 0) {
    close(ends[0]);
    run_child(ends[1], body);
  }
  close(ends[1]);
  return ends[0];
}

ChildProcess::~ChildProcess() {
  if (pid_ <= 0) return;
  kill(pid_, SIGKILL);
  waitpid(pid_, nullptr, 0);
}

std::string ChildProcess::finish() {
  if (!channel_.ended()) kill(pid_, SIGKILL);
  int status = 0;
  waitpid(std::exchange(pid_, -1), &status, 0);
  return ending_of(status).text();
}

}  // namespace cc
