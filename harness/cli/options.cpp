#include "harness/cli/options.hpp"

#include <fmt/format.h>

#include "harness/cli/option_groups.hpp"
#include "support/error.hpp"
#include "support/platform.hpp"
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

class Parser {
public:
  explicit Parser(std::span<const Backend> backends)
      : backends_(backends), groups_(options_, backends) {
    app_.set_version_flag("--version", "compute-compare " COMPARE_VERSION);
    app_.footer(examples);
    app_.allow_extras();
    app_.require_subcommand(0, 1);
    add_commands();
    groups_.add_files(app_, "FILE",
                      "Workload files or shaders; the built-in workloads if there is none", 0, -1);
    groups_.add_running(app_);
    groups_.add_repeating(app_);
    add(app_, "--dump", "DIR", "Write each resource as it stands after one iteration",
        into(options_.run.dump));
    app_.add_flag("--show", options_.show,
                  "Show each API's image output in a window, with their difference")
        ->excludes("--watch");
  }

  std::optional<Options> parse(std::span<const std::string> arguments) {
    // What follows "--" is another program's, and CLI11 would read lists and options into it.
    auto own = arguments;
    if (!arguments.empty() && arguments.front() == "capture") {
      own = {arguments.begin(), std::ranges::find(arguments, "--")};
      if (own.size() < arguments.size()) options_.program.assign(own.end() + 1, arguments.end());
    }
    try {
      app_.parse(std::vector<std::string>(own.rbegin(), own.rend()));
    } catch (const CLI::Success& request) {
      app_.exit(request);
      return std::nullopt;
    } catch (const CLI::ParseError& error) {
      refuse_extras();
      throw InputError("{}; see --help", error.what());
    }
    if (app_.got_subcommand("capture") && options_.program.empty())
      throw InputError("capture needs a program, as in: compare capture --out=frame -- ./game");
    refuse_extras();
    options_.command =
        app_.get_subcommands().empty() ? "run" : app_.get_subcommands().front()->get_name();
    options_.command_line = "compare";
    for (const std::string& argument : arguments)
      options_.command_line += " " + shell_word(argument);
    for (const Backend& backend : backends_) {
      if (options_.apis.empty() || std::ranges::count(options_.apis, backend.name()) != 0)
        options_.backends.push_back(&backend);
    }
    settle_running(app_.get_subcommands().empty() ? app_ : *app_.get_subcommands().front());
    options_.run.device.window = options_.show;
    const std::set<std::string> off = {"0", "false", "no", "off"};
    options_.run.device.validate =
        !off.contains(lower_case(environment("COMPARE_VALIDATE").value_or("0")));
    return options_;
  }

private:
  /// What follows from several options together.
  void settle_running(const CLI::App& command) {
    RunOptions& run = options_.run;
    if (options_.quick || (options_.watch && run.tuning == Tuning::cached))
      run.tuning = Tuning::none;
    if (options_.command == "tune") run.tuning = Tuning::listed;
    if (options_.watch) {
      run.brief = true;
      run.energy = run.referee = false;
      if (command.count("--timeout") == 0) run.timeout = Seconds(10);
    }
    if (!product_format_.empty())
      (options_.out.empty() ? options_.format : options_.out_format) = product_format_;
  }

  void refuse_extras() const {
    const std::vector<std::string> extras = app_.remaining(true);
    const auto extra =
        std::ranges::find_if(extras, [](const std::string& word) { return word != "--"; });
    if (extra == extras.end()) return;
    const CLI::App& command =
        app_.get_subcommands().empty() ? app_ : *app_.get_subcommands().front();
    std::vector<std::string> names;
    for (const CLI::Option* option : command.get_options()) {
      for (const std::string& name : option->get_lnames()) names.push_back("--" + name);
    }
    const std::string word = split(*extra, '=').front();
    throw InputError("{} '{}'{}",
                     word.starts_with('-') ? "unknown option" : "one argument too many:", word,
                     did_you_mean(word, names));
  }

  CLI::App& command(const char* name, const char* help) {
    return *app_.add_subcommand(name, help)->footer("");
  }

  void add_product(CLI::App& app) {
    groups_.add_running(app);
    add_choice(app, "--format", {"json", "md", "csv", "html", "svg"},
               "The format of --out, which otherwise follows its extension", into(product_format_));
  }

  void add_authors_commands() {
    CLI::App& ab = command("ab", "Time variants of a workload in turn, and hold them to the first");
    groups_.add_files(
        ab, "FILE",
        "A shader, a workload file or a built-in workload; then other workload files, "
        "or shaders to take the place of its own",
        1, -1);
    add(ab, "--rev", "REV", "Hold FILE to what it was at this git revision",
        into(options_.revision));
    add(ab, "--pass", "N", "The pass whose place a shader takes", into(options_.pass));
    add_product(ab);
    groups_.add_repeating(ab);
    ab.footer("Exit status: 1 if a variant's outputs differ, or it failed; 2 for bad input.");

    CLI::App& tune = command("tune", "Show every candidate of a workload's [tune] table");
    groups_.add_files(tune, "FILE", "A workload file or a built-in workload", 1, 1);
    tune.add_flag("--exhaustive", options_.run.search.exhaustive,
                  "Try every combination, and not just one tunable at a time");
    add(tune, "--budget", "SECONDS", "Start no candidate after this long; the cases share it",
        [this](const std::string& text) {
          options_.run.search.budget = seconds_in(text, "--budget");
        });
    add_product(tune);
  }

  void add_commands() {
    CLI::App& devices =
        command("devices", "List the physical devices, their drivers and their peaks");
    groups_.add_devices(devices);
    groups_.add_json(devices);

    CLI::App& init = command("init", "Print a workload file for one or more shaders");
    groups_.add_files(init, "SHADER", "GLSL, HLSL or SPIR-V files, a pass for each", 1, -1);
    groups_.add_shader_options(init);
    groups_.add_out(init);

    CLI::App& emit = command("emit", "Print a shader as another API takes it");
    groups_.add_files(emit, "FILE", "A shader, a workload file or a built-in workload", 1, 1);
    add_choice(emit, "--to", names_of<EmitTarget>(), "What to make",
               [this](const std::string& word) {
                 options_.emit_target = value_named<EmitTarget>(word).value_or(EmitTarget{});
               })
        ->required();
    add(emit, "--pass", "N", "Which pass, of a workload with several", into(options_.pass));
    groups_.add_set(emit);
    groups_.add_shader_options(emit);
    for (const Axis* axis : emit_axes()) groups_.add_axis(emit, *axis);
    groups_.add_out(emit);

    CLI::App& port = command("port", "Study what moving from OpenGL to Vulkan would change");
    groups_.add_files(port, "FILE", "A shader, a workload file or a built-in workload", 1, 1);
    groups_.add_measuring(port);
    add_choice(port, "--format", {"table", "md", "json", "html"},
               "The default follows the extension of --out", into(options_.format));
    groups_.add_out(port);

    CLI::App& check = command("check", "Find undefined behaviour, by line, with no GPU");
    groups_.add_files(check, "FILE", "A shader, a workload file or a built-in workload", 1, 1);
    groups_.add_set(check);
    groups_.add_shader_options(check);
    check.add_flag("--quick", options_.quick, "Use the workload's small sizes");
    check.add_flag("--full", options_.full,
                   "Skip no workgroup, sweep point or tuning candidate, however long that takes");
    add(check, "--dump", "DIR", "Write each resource as the interpreter leaves it; implies --full",
        into(options_.run.dump));
    groups_.add_force(check);
    groups_.add_json(check);
    check.footer(
        "Exit status: 0 with no finding, 1 with some or if a pass never finished, 2 for bad "
        "input.");

    CLI::App& capture = command("capture", "Record an OpenGL program's compute work as a workload");
    add(capture, "--out", "DIR", "The folder for capture.toml, its shaders and its data",
        into(options_.folder))
        ->required();
    add(capture, "--frame", "N", "Which frame, from 1 (default: the first that dispatches)",
        [this](const std::string& text) {
          options_.frame = evaluate_count({.text = text, .where = "--frame"}, {}, "it");
        });
    groups_.add_force(capture);
    capture.footer(
        "The program and its arguments come last: compare capture --out=frame -- ./game 3\n"
        "Exit status: 0 with a capture that can be run, 1 without, 2 for bad input.");

    CLI::App& inspect =
        command("inspect", "Show what a GPU's compiler makes of a shader, and run nothing");
    groups_.add_files(inspect, "FILE", "Shaders, workload files or built-in workloads", 0, -1);
    groups_.add_measuring(inspect);
    add(inspect, "--target", "NAME,...|list",
        "GPUs to compile for, which need not be here (default: the local one)",
        [this](const std::string& list) {
          std::ranges::copy(split(list, ','), std::back_inserter(options_.targets));
        })
        ->excludes("--device");
    inspect.add_flag("--asm", options_.assembly, "Print the assembly too");
    for (const Axis* axis : groups_.axes()) {
      if (axis->scope == Axis::Scope::code || axis->scope == Axis::Scope::subgroups ||
          axis->scope == Axis::Scope::loose_uniforms)
        groups_.add_axis(inspect, *axis);
    }
    groups_.add_json(inspect);

    add_authors_commands();

    CLI::App& doctor = command("doctor", "Test the drivers' timers, barriers and arithmetic");
    groups_.add_devices(doctor);
    groups_.add_json(doctor);

    CLI::App& report = command("report", "Make a table, a page or a chart of many results files");
    groups_.add_files(report, "RESULTS", "Results files, or folders of them", 1, -1);
    add(report, "--filter", "REGEX",
        "Show the cases whose names, workload/api/device, hold a match", into(options_.filter));
    add(report, "--baseline", "API", "What ratios are against (default: the fastest API)",
        into(options_.baseline));
    add_choice(report, "--format", {"table", "md", "csv", "html", "svg"},
               "The default follows the extension of --out", into(options_.format));
    groups_.add_out(report);

    CLI::App& diff = command("diff", "Compare two results files");
    groups_.add_files(diff, "FILES", "OLD and NEW", 2, 2);
    add(diff, "--fail-above", "PERCENT",
        "Exit 1 for a slowdown above this; for a case that is gone, no longer ok, no longer "
        "checked or not comparable; or if the new run was interrupted",
        [this](const std::string& text) {
          options_.fail_above = number_in(
              text.ends_with('%') ? text.substr(0, text.size() - 1) : text, "--fail-above");
          if (options_.fail_above < 0) throw InputError("--fail-above cannot be negative");
        });
  }

  std::span<const Backend> backends_;
  Options options_;
  OptionGroups groups_;
  std::string product_format_;
  CLI::App app_{
      "Runs one GLSL compute shader on Vulkan, OpenGL and OpenCL, verifies it and times it.",
      "compare"};
};

}  // namespace

std::optional<Options> parse_options(std::span<const std::string> arguments,
                                     std::span<const Backend> backends) {
  return Parser(backends).parse(arguments);
}

}  // namespace cc
