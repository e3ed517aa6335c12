#include "harness/cli/terminal.hpp"

#include <cerrno>

#include "support/error.hpp"
#include "support/platform.hpp"
#include "support/text.hpp"

namespace cc {
namespace {

bool is_capable(std::FILE* stream) { return is_terminal(stream) && environment("TERM") != "dumb"; }

}  // namespace

void print(std::string_view text) {
  show_progress("");
  if (std::fwrite(text.data(), 1, text.size(), stdout) == text.size() && std::fflush(stdout) == 0)
    return;
  throw Error("cannot write to standard output: {}", std::generic_category().message(errno));
}

void print(const Document& document) {
  print(document.to_terminal(is_capable(stdout) && !environment("NO_COLOR")));
}

void complain(std::string_view kind, const std::string& text) {
  show_progress("");
  fmt::print(stderr, "{}: {}\n", kind, printable(text));
}

void show_progress(const std::string& text) {
  static std::string shown;
  if (!is_capable(stderr) || text == shown) return;
  shown = text;
  fmt::print(stderr, "\r\033[K{:.78}", printable(text));
}

Listener progress_listener() {
  return {.progress = [](const std::string& name, const std::string& step) {
    show_progress(step + " " + name);
  }};
}

void deliver(const Path& file, std::string_view text) {
  if (file.empty()) {
    print(text);
  } else {
    write_file(file, text);
  }
}

}  // namespace cc
