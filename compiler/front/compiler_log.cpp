#include "compiler/front/compiler_log.hpp"

#include <fmt/ranges.h>

#include <regex>

#include "support/error.hpp"
#include "support/text.hpp"

namespace cc {
namespace {

bool has_counter_parameter(glsl::Tokens tokens) {
  for (std::size_t at = 0; at < tokens.size(); ++at) {
    if (tokens[at] != "(" && tokens[at] != ",") continue;
    const glsl::Tokens words = tokens.subspan(at + 1, glsl::skip_words(tokens, at + 1) - at - 1);
    if (glsl::find(words, {"atomic_uint", glsl::any_word}) != words.size()) return true;
  }
  return false;
}

}  // namespace

std::string locate_messages(const Source& source, const std::string& log) {
  // glslang and AMD write "ERROR: 0:12:", Mesa "0:12(3):" and NVIDIA "0(12) :".
  static const std::regex place(R"(^(?:ERROR: )?\d+(?::(\d{1,9})(?:\(\d+\))?|\((\d{1,9})\) ?): ?)");
  static const std::regex noise(
      R"(^WARNING|: warning|compilation errors|compilation terminated|'#extension' : extra tokens|^\s*$)");
  constexpr std::size_t max_messages = 5;
  std::vector<std::string> messages;
  for (const std::string& line : split(log, '\n')) {
    if (messages.size() == max_messages || std::regex_search(line, noise)) continue;
    // glslang stops at an error, and then misses the end of the branch that it was in.
    if (!messages.empty() && line.find("missing #endif") != std::string::npos) continue;
    std::smatch parts;
    if (std::regex_search(line, parts, place)) {
      messages.push_back(source.locate(std::stoul(parts[parts[1].matched ? 1 : 2])).text() + ": " +
                         parts.suffix().str());
    } else if (messages.empty()) {
      messages.push_back(source.name + ": " + line);
    }
  }
  return fmt::format("{}", fmt::join(messages, "\n"));
}

void refuse_what_only_opengl_has(const Source& source, const std::string& log) {
  static const std::regex first_error(R"(ERROR: \d+:(\d{1,9}): '(\w+)')");
  std::smatch parts;
  if (!std::regex_search(log, parts, first_error)) return;
  const std::string token = parts[2];
  const char* reason = nullptr;
  if (token == "subroutine")
    reason = "subroutines, which SPIR-V lacks; switch on a uniform instead";
  if (token.ends_with("_bindless_texture"))
    reason = "bindless handles, which only a running program has; use an array of samplers";
  if (token.starts_with("atomic") && has_counter_parameter(source.tokens()))
    reason = "atomic_uint parameters, since Vulkan has no counters to pass; use a macro";
  if (reason != nullptr)
    throw InputError("{}: there is no support for {}", source.locate(std::stoul(parts[1])), reason);
}

void refuse_missing_macro(const Source& source, const std::string& log) {
  static const std::regex unknown(
      R"(^ERROR: \d+:\d+: '([A-Z][A-Z0-9_]*)' : (undeclared identifier|unknown variable))");
  const std::string first_error = log.substr(std::min(log.find("ERROR: "), log.size()));
  if (std::smatch parts; std::regex_search(first_error, parts, unknown))
    throw InputError("{}; if the application defines it, give -D {}=...",
                     locate_messages(source, parts.str(0)), parts.str(1));
}

void refuse_built_in_that_is_too_new(const Source& source, const std::string& log) {
  static const std::regex missing(R"(ERROR: \d+:(\d{1,9}): .*extension not supported: (\w+))");
  std::smatch parts;
  if (is_built_in(source.name) && std::regex_search(log, parts, missing))
    throw Unsupported("{}: this build's glslang lacks {}; docs/installing.md tells how to get one",
                      source.locate(std::stoul(parts[1])), parts.str(2));
}

void refuse_link(const Source& source, const std::string& log) {
  static const std::regex missing(R"(No function definition \(body\) found:\s*(\w+))");
  std::smatch parts;
  if (!std::regex_search(log, parts, missing)) throw InputError("{}", locate_messages(source, log));
  std::vector<std::string> files;
  std::ranges::transform(source.units, std::back_inserter(files), &Unit::file);
  const std::vector<glsl::Token> tokens = source.tokens();
  const std::size_t mention = glsl::find(tokens, {parts.str(1), "("});
  const std::size_t line = mention == tokens.size() ? 0 : tokens[mention].line;
  throw InputError(
      "{}: '{}' is called, but none of the shaders ({}) defines it; to link another file, list "
      "them all as shader = [...] in a workload file",
      source.locate(line), parts.str(1), fmt::join(files, ", "));
}

}  // namespace cc
