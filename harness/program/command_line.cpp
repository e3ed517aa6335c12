#include "harness/program/command_line.hpp"

#include <fmt/format.h>

#include "harness/commands/commands.hpp"
#include "support/error.hpp"
#include "support/os/platform.hpp"
#include "support/text.hpp"

namespace cc {
namespace {

constexpr const char* examples = R"(Examples:
  compare --filter=saxpy                    one built-in workload on every API
  compare blur.comp                         your own shader, with sizes and inputs guessed
  compare heat.toml --set side=256,1024     a workload file, swept
  compare capture --out=frame -- ./game     a running OpenGL program's compute work, as a workload
  compare port heat.toml                    what moving it from OpenGL to Vulkan would change
  compare check heat.toml                   the lines that may break on another GPU
  compare profile heat.toml                 how near the peak each pass is, and which lines hold it back
  compare ab blur.comp faster.comp          is this version faster, and still right?
  compare --out=gpu.json                    the whole suite, into a results file
  compare report results --format=html --out=report.html

Exit status: 0 if all is well, 1 if a case was wrong or failed or nothing could run,
2 for a bad command line or input file. Once installed, the program is called compute-compare.)";

std::string shell_word(const std::string& word) {
  const auto plain = [](unsigned char letter) {
    return std::isalnum(letter) != 0 ||
           std::string_view("-_=./,:+").find(static_cast<char>(letter)) != std::string_view::npos;
  };
  if (!word.empty() && std::ranges::all_of(word, plain)) return word;
  return fmt::format("'{}'", fmt::join(split(word, '\''), "'\\''"));
}

}  // namespace

CommandLine::CommandLine(std::span<const Backend> backends)
    : backends_(backends),
      shared_(options_, backends),
      app_("Runs one GLSL compute shader on Vulkan, OpenGL and OpenCL, verifies it and times it.",
           "compare") {
  app_.set_version_flag("--version", "compute-compare " COMPARE_VERSION);
  app_.footer(examples);
  // On Windows, CLI11 would take a path such as /data/blur.comp for an option.
  app_.allow_windows_style_options(false);
  app_.allow_extras();
  app_.require_subcommand(0, 1);
  for (const auto make : all_commands) commands_.push_back(make(app_, shared_));
}

Subcommand& CommandLine::command_named(const std::string& name) const {
  const auto named = std::ranges::find_if(
      commands_, [&](const auto& command) { return command->app().get_name() == name; });
  return named == commands_.end() ? *commands_.back() : **named;
}

void CommandLine::refuse_extras() const {
  const std::vector<std::string> extras = app_.remaining(true);
  const auto extra =
      std::ranges::find_if(extras, [](const std::string& word) { return word != "--"; });
  if (extra == extras.end()) return;
  const CLI::App& command = app_.get_subcommands().empty() ? app_ : *app_.get_subcommands().front();
  std::vector<std::string> names;
  for (const CLI::Option* option : command.get_options()) {
    for (const std::string& name : option->get_lnames()) names.push_back("--" + name);
  }
  const std::string word = split(*extra, '=').front();
  throw InputError("{} '{}'{}",
                   word.starts_with('-') ? "unknown option" : "one argument too many:", word,
                   did_you_mean(word, names));
}

Subcommand* CommandLine::parse(std::span<const std::string> arguments) {
  const auto own =
      command_named(arguments.empty() ? "" : arguments.front()).own_arguments(arguments);
  require_supported_paths(own);
  try {
    app_.parse(std::vector<std::string>(own.rbegin(), own.rend()));
  } catch (const CLI::Success& request) {
    app_.exit(request);
    return nullptr;
  } catch (const CLI::ParseError& error) {
    refuse_extras();
    throw InputError("{}; see --help", error.what());
  }
  Subcommand& command = command_named(
      app_.get_subcommands().empty() ? "" : app_.get_subcommands().front()->get_name());
  if (options_.quick) options_.run.tuning = Tuning::none;
  command.settle(options_);
  refuse_extras();

  options_.command_line = "compare";
  for (const std::string& argument : arguments) options_.command_line += " " + shell_word(argument);
  for (const Backend& backend : backends_) {
    if (options_.apis.empty() || std::ranges::count(options_.apis, backend.name()) != 0)
      options_.backends.push_back(&backend);
  }
  const std::set<std::string> off = {"0", "false", "no", "off"};
  options_.run.device.validate =
      !off.contains(lower_case(environment("COMPARE_VALIDATE").value_or("0")));
  return &command;
}

}  // namespace cc
