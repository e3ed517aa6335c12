// The start of the program. Signal handlers need state of the whole process, which is kept here.

#include "harness/cli/entry_point.hpp"

#include <unistd.h>

#include <csignal>

#include "harness/cli/commands.hpp"
#include "harness/isolate/worker.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace cc {
namespace {

volatile std::sig_atomic_t caught_signal = 0;
std::string_view crash_line;

void catch_interrupts() {
  std::signal(SIGPIPE, SIG_IGN);
  const auto note = [](int caught) { caught_signal = caught; };
  std::signal(SIGINT, note);
  std::signal(SIGTERM, note);
  // Under nohup the run is meant to go on.
  if (std::signal(SIGHUP, note) == SIG_IGN) std::signal(SIGHUP, SIG_IGN);
}

/// While one lives, a segmentation fault prints its line and exits with the status of bad input.
class RefusalOnCrash : NonCopyable {
public:
  explicit RefusalOnCrash(std::string line) : line_(std::move(line)) {
    crash_line = line_;
    const stack_t stack{
        .ss_sp = spare_stack_.data(), .ss_flags = 0, .ss_size = spare_stack_.size()};
    sigaltstack(&stack, &usual_stack_);
    struct sigaction action{};
    action.sa_flags = SA_ONSTACK;
    action.sa_handler = [](int) {
      [[maybe_unused]] const auto sent = write(STDERR_FILENO, crash_line.data(), crash_line.size());
      _exit(2);
    };
    sigaction(SIGSEGV, &action, &usual_action_);
  }

  ~RefusalOnCrash() override {
    sigaction(SIGSEGV, &usual_action_, nullptr);
    sigaltstack(&usual_stack_, nullptr);
  }

private:
  std::string line_;
  Bytes spare_stack_ = Bytes(65536);  ///< The fault may be that the ordinary one is full.
  struct sigaction usual_action_{};
  stack_t usual_stack_{};
};

Shader compile_or_refuse(const ShaderRequest& request) {
  const Path& file = request.files.front();
  if (is_spirv_file(file)) return compile_shader(request);
  const RefusalOnCrash refusal(
      fmt::format("error: {}: glslang crashed on it. A known cause is an expression of many "
                  "thousands of terms.\n",
                  printable(file.lexically_normal().string())));
  return compile_shader(request);
}

}  // namespace

int run_cli(std::span<const std::string> arguments, std::span<const Backend> backends,
            Catalog catalog) {
  static const std::map<std::string, int (*)(Context&)> commands = {
      {"run", run_command},         {"devices", devices_command}, {"doctor", doctor_command},
      {"port", port_command},       {"init", init_command},       {"emit", emit_command},
      {"report", report_command},   {"diff", diff_command},       {"check", check_command},
      {"capture", capture_command}, {"inspect", inspect_command}, {"ab", run_command},
      {"tune", run_command}};
  if (!arguments.empty() && arguments.front() == worker_argument) {
    LineChannel parent(STDIN_FILENO);
    serve_request(parent, backends, catalog);
    // As a forked worker does, it leaves drivers no chance to crash as they unload.
    _exit(0);
  }
  // A write past `ulimit -f` then fails as it does on a full disk. A handler, unlike SIG_IGN, is
  // not passed on to a program that is captured.
  std::signal(SIGXFSZ, [](int) {});
  Terminal terminal;
  int status = 0;
  try {
    const auto options = parse_options(arguments, backends);
    if (!options) return 0;
    if (!options->out.empty()) require_writable(options->out);
    Context context{.options = *options,
                    .terminal = terminal,
                    .outputs = OutputGuard(options->force),
                    .shaders = ShaderCache(compile_or_refuse),
                    .isolation = {.backends = backends,
                                  .catalog = catalog,
                                  .interrupted = [] { return caught_signal != 0; }},
                    .catch_interrupts = catch_interrupts};
    status = commands.at(options->command)(context);
    if (context.lacks_named_api) status = std::max(status, 1);
  } catch (const InputError& error) {
    terminal.complain("error", error.what());
    status = 2;
  } catch (const std::exception& error) {
    terminal.complain("error", message_of(error));
    status = 1;
  }
  terminal.show_progress("");
  return caught_signal == 0 ? status : 128 + caught_signal;
}

}  // namespace cc
