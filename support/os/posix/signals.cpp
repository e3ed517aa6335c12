#include "support/os/signals.hpp"

#include <unistd.h>

#include <csignal>

#include "support/bytes.hpp"

namespace cc {
namespace {

volatile std::sig_atomic_t last_signal = 0;
std::string_view crash_line;
int crash_status = 0;

class CrashHandler : public NonCopyable {
public:
  explicit CrashHandler(std::string line) : line_(std::move(line)) {
    crash_line = line_;
    const stack_t stack{
        .ss_sp = spare_stack_.data(), .ss_flags = 0, .ss_size = spare_stack_.size()};
    sigaltstack(&stack, &usual_stack_);
    struct sigaction action{};
    action.sa_flags = SA_ONSTACK;
    action.sa_handler = [](int) {
      [[maybe_unused]] const auto sent = write(STDERR_FILENO, crash_line.data(), crash_line.size());
      _exit(crash_status);
    };
    sigaction(SIGSEGV, &action, &usual_action_);
  }

  ~CrashHandler() override {
    sigaction(SIGSEGV, &usual_action_, nullptr);
    sigaltstack(&usual_stack_, nullptr);
  }

private:
  std::string line_;
  Bytes spare_stack_ = Bytes(65536);  ///< The fault may be that the ordinary one is full.
  struct sigaction usual_action_{};
  stack_t usual_stack_{};
};

}  // namespace

void catch_interrupts() {
  std::signal(SIGPIPE, SIG_IGN);
  const auto note = [](int caught) { last_signal = caught; };
  std::signal(SIGINT, note);
  std::signal(SIGTERM, note);
  // Under nohup the run is meant to go on.
  if (std::signal(SIGHUP, note) == SIG_IGN) std::signal(SIGHUP, SIG_IGN);
}

int caught_signal() { return last_signal; }

// A handler, unlike SIG_IGN, is not passed on to a program that is captured.
void survive_file_size_limit() {
  std::signal(SIGXFSZ, [](int) {});
}

std::unique_ptr<NonCopyable> exit_on_crash(std::string line, int status) {
  crash_status = status;
  return std::make_unique<CrashHandler>(std::move(line));
}

}  // namespace cc
