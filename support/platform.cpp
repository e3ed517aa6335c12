#include "support/platform.hpp"

#include <dlfcn.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <utility>

#include "support/error.hpp"

namespace cc {
namespace {

volatile std::sig_atomic_t caught_signal = 0;

std::string_view crash_line;
struct sigaction usual_crash_action;
stack_t usual_signal_stack;

[[noreturn]] void run_child(int pipe, const std::function<void(const SendLine&)>& body) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  // The parent hears Ctrl-C too, and decides when its child ends.
  std::signal(SIGINT, SIG_IGN);
  std::signal(SIGTERM, SIG_DFL);
  dup2(STDERR_FILENO, STDOUT_FILENO);
  std::FILE* stream = fdopen(pipe, "w");
  int status = EXIT_SUCCESS;
  try {
    body([stream](std::string_view line) {
      fmt::print(stream, "{}\n", line);
      std::fflush(stream);
    });
  } catch (const std::exception& error) {
    fmt::print(stderr, "compare: {}\n", error.what());
    status = EXIT_FAILURE;
  }
  std::fflush(stdout);
  // The parent's exit handlers are not ours to run.
  _exit(status);
}

}  // namespace

SharedLibrary::SharedLibrary(const char* name, std::string_view fix)
    : handle_(dlopen(name, RTLD_NOW | RTLD_LOCAL)) {
  if (handle_ == nullptr) throw Unsupported("{}; {}", dlerror(), fix);
}

void* SharedLibrary::symbol(const char* name) const {
  void* address = dlsym(handle_, name);
  if (address == nullptr) throw Unsupported("{}", dlerror());
  return address;
}

ChildProcess::ChildProcess(const std::function<void(const SendLine&)>& body) {
  std::array<int, 2> ends{};
  std::fflush(nullptr);
  if (pipe2(ends.data(), O_CLOEXEC) != 0)
    throw Error("cannot open a pipe: {}", std::strerror(errno));
  pid_ = fork();
  if (pid_ < 0) throw Error("cannot start a worker: {}", std::strerror(errno));
  if (pid_ == 0) {
    close(ends[0]);
    run_child(ends[1], body);
  }
  close(ends[1]);
  pipe_ = ends[0];
}

ChildProcess::~ChildProcess() {
  if (pid_ > 0) {
    kill(pid_, SIGKILL);
    waitpid(pid_, nullptr, 0);
  }
  close(pipe_);
}

std::optional<std::string> ChildProcess::read_line(std::chrono::milliseconds patience) {
  while (pending_.find('\n') == std::string::npos) {
    pollfd request{.fd = pipe_, .events = POLLIN, .revents = 0};
    if (ended_ || poll(&request, 1, static_cast<int>(patience.count())) <= 0) return std::nullopt;
    std::array<char, 65536> chunk{};
    const ssize_t size = read(pipe_, chunk.data(), chunk.size());
    ended_ = size == 0;
    if (size <= 0) return std::nullopt;
    pending_.append(chunk.data(), static_cast<std::size_t>(size));
  }
  const std::size_t end = pending_.find('\n');
  std::string line = pending_.substr(0, end);
  pending_.erase(0, end + 1);
  return line;
}

std::string ChildProcess::finish() {
  if (!ended_) kill(pid_, SIGKILL);
  int status = 0;
  waitpid(std::exchange(pid_, -1), &status, 0);
  if (WIFSIGNALED(status)) {
    return fmt::format("was killed by signal {} ({})", WTERMSIG(status),
                       strsignal(WTERMSIG(status)));
  }
  return fmt::format("exited with status {}", WEXITSTATUS(status));
}

RefusalOnCrash::RefusalOnCrash(std::string line) : line_(std::move(line)) {
  crash_line = line_;
  // The fault may be that the ordinary stack is full.
  static std::array<char, 65536> spare;
  const stack_t stack{.ss_sp = spare.data(), .ss_flags = 0, .ss_size = spare.size()};
  sigaltstack(&stack, &usual_signal_stack);
  struct sigaction action{};
  action.sa_flags = SA_ONSTACK;
  action.sa_handler = [](int) {
    [[maybe_unused]] const auto sent = write(STDERR_FILENO, crash_line.data(), crash_line.size());
    _exit(2);
  };
  sigaction(SIGSEGV, &action, &usual_crash_action);
}

RefusalOnCrash::~RefusalOnCrash() {
  sigaction(SIGSEGV, &usual_crash_action, nullptr);
  sigaltstack(&usual_signal_stack, nullptr);
}

void catch_interrupts() {
  std::signal(SIGPIPE, SIG_IGN);
  for (const int number : {SIGINT, SIGTERM}) {
    std::signal(number, [](int caught) { caught_signal = caught; });
  }
}

int interrupting_signal() { return caught_signal; }

bool is_terminal(std::FILE* stream) { return isatty(fileno(stream)) == 1; }

std::uint64_t host_memory_bytes() {
  return static_cast<std::uint64_t>(sysconf(_SC_PHYS_PAGES)) *
         static_cast<std::uint64_t>(sysconf(_SC_PAGESIZE));
}

std::optional<std::string> environment(const char* name) {
  const char* value = std::getenv(name);
  if (value == nullptr || *value == '\0') return std::nullopt;
  return value;
}

void set_environment(const char* name, const std::string& value) { setenv(name, value.c_str(), 1); }

}  // namespace cc
