#include "harness/cli/terminal.hpp"

#include <cerrno>

#include "support/error.hpp"
#include "support/os/platform.hpp"
#include "support/text.hpp"

namespace cc {
namespace {

bool is_capable(std::FILE* stream) { return is_terminal(stream) && environment("TERM") != "dumb"; }

/// A terminal that has hung up must not cost the results, so a failure here is ignored.
void write_aside(const std::string& text) { std::fputs(text.c_str(), stderr); }

}  // namespace

void Terminal::print(std::string_view text) {
  show_progress("");
  if (std::fwrite(text.data(), 1, text.size(), stdout) == text.size() && std::fflush(stdout) == 0)
    return;
  throw Error("cannot write to standard output: {}", std::generic_category().message(errno));
}

void Terminal::print(const Document& document) {
  print(document.to_terminal(is_capable(stdout) && !environment("NO_COLOR")));
}

void Terminal::complain(std::string_view kind, const std::string& text) {
  show_progress("");
  write_aside(fmt::format("{}: {}\n", kind, printable(text)));
}

void Terminal::show_progress(const std::string& text) {
  if (!is_capable(stderr) || text == status_) return;
  status_ = text;
  write_aside(fmt::format("\r\033[K{:.78}", printable(text)));
}

TrialListener Terminal::progress_listener() {
  return {.progress = [this](const std::string& name, Stage stage) {
    show_progress(name_of(stage) + " " + name);
  }};
}

}  // namespace cc
