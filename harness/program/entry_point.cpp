#include "harness/program/entry_point.hpp"

#include <cstdlib>

#include "harness/isolate/worker.hpp"
#include "harness/program/command_line.hpp"
#include "harness/report/text/junit.hpp"
#include "support/error.hpp"
#include "support/os/platform.hpp"
#include "support/os/signals.hpp"
#include "support/text.hpp"

namespace cc {
namespace {

constexpr int bad_input_status = 2;

Shader compile_or_refuse(const ShaderRequest& request) {
  const Path& file = request.files.front();
  if (is_spirv_file(file)) return compile_shader(request);
  const auto handler = exit_on_crash(
      fmt::format("error: {}: glslang crashed on it. A known cause is an expression of many "
                  "thousands of terms.\n",
                  printable(file.lexically_normal().generic_string())),
      bad_input_status);
  return compile_shader(request);
}

/// If a command ends with an error, a CI system must not find an earlier run's tests that passed.
int run_reporting_errors(Subcommand& command, Context& context) {
  try {
    return command.run(context);
  } catch (const OverwriteRefused&) {
    throw;
  } catch (const std::exception& error) {
    if (!context.options.out.empty() && command.writes_junit(context.options) &&
        !context.has_delivered) {
      try {
        context.deliver(OutputKind::junit,
                        junit_xml("error", {{.group = "compare",
                                             .name = "the command",
                                             .outcome = JunitTest::Outcome::error,
                                             .message = message_of(error)}}));
      } catch (const Error& unwritten) {
        context.terminal.complain("warning", unwritten.what());
      }
    }
    throw;
  }
}

}  // namespace

int run_cli(std::span<const std::string> arguments, std::span<const Backend> backends,
            Catalog catalog) {
  survive_file_size_limit();
  if (const auto parent = parent_channel()) {
    serve_request(*parent, backends, catalog);
    std::fflush(stdout);
    // Drivers may crash as they unload, so no exit handlers run.
    std::_Exit(0);
  }
  const auto streams = prepare_standard_streams();
  Terminal terminal;
  int status = 0;
  try {
    CommandLine command_line(backends);
    Subcommand* command = command_line.parse(arguments);
    if (command == nullptr) return 0;
    const Options& options = command_line.options();
    if (!options.out.empty()) require_writable(options.out);
    Context context{.options = options,
                    .terminal = terminal,
                    .outputs = OutputGuard(options.force),
                    .shaders = ShaderCache(compile_or_refuse),
                    .isolation = {.backends = backends,
                                  .catalog = catalog,
                                  .interrupted = [] { return caught_signal() != 0; }},
                    .catch_interrupts = catch_interrupts};
    status = run_reporting_errors(*command, context);
    if (context.lacks_named_api) status = std::max(status, 1);
  } catch (const InputError& error) {
    terminal.complain("error", error.what());
    status = bad_input_status;
  } catch (const std::exception& error) {
    terminal.complain("error", message_of(error));
    status = 1;
  }
  terminal.show_progress("");
  return caught_signal() == 0 ? status : 128 + caught_signal();
}

}  // namespace cc
