#include "harness/cli/option_groups.hpp"

#include <fmt/format.h>

#include "support/error.hpp"
#include "support/text.hpp"

namespace cc {
namespace {

std::string one_of(const std::string& value, const std::vector<std::string>& choices,
                   const std::string& option) {
  if (std::ranges::count(choices, value) != 0) return value;
  throw InputError("{} takes {}, not '{}'{}", option, fmt::join(choices, ", "), value,
                   did_you_mean(value, choices));
}

/// Splits at the commas that are outside parentheses.
std::vector<std::string> values_in(const std::string& text) {
  std::vector<std::string> values(1);
  int depth = 0;
  for (const char letter : text) {
    depth += static_cast<int>(letter == '(') - static_cast<int>(letter == ')');
    if (letter == ',' && depth == 0) {
      values.emplace_back();
    } else {
      values.back() += letter;
    }
  }
  return values;
}

}  // namespace

double number_in(const std::string& text, const std::string& option) {
  return evaluate({.text = text, .where = {option}}, {});
}

Seconds seconds_in(const std::string& text, const std::string& option) {
  const double seconds =
      number_in(text.ends_with('s') ? text.substr(0, text.size() - 1) : text, option);
  if (seconds <= 0) throw InputError("{} must be above zero", option);
  return Seconds(seconds);
}

CLI::Option* add(CLI::App& app, const std::string& names, const std::string& type,
                 const std::string& help, const Take& take) {
  const auto take_each = [take](const CLI::results_t& values) {
    std::ranges::for_each(values, take);
    return true;
  };
  return app.add_option(names, take_each, help)
      ->type_name(type)
      ->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
}

CLI::Option* add_choice(CLI::App& app, const std::string& name,
                        const std::vector<std::string>& choices, const std::string& help,
                        const Take& take) {
  return add(app, name, fmt::format("{}", fmt::join(choices, "|")), help,
             [=](const std::string& value) { take(one_of(value, choices, name)); });
}

void add_list(CLI::App& app, const std::string& name, const std::vector<std::string>& choices,
              const std::string& help, const Take& take) {
  add(app, name, fmt::format("{}", fmt::join(choices, ",")), help, [=](const std::string& list) {
    for (const std::string& value : split(list, ',')) take(one_of(value, choices, name));
  });
}

OptionGroups::OptionGroups(Options& options, std::span<const Backend> backends)
    : options_(options), backends_(backends) {
  std::vector<const Api*> apis(known_apis().begin(), known_apis().end());
  for (const Backend& backend : backends) apis.push_back(&backend.api);
  axes_ = axes_of(apis);
}

void OptionGroups::add_files(CLI::App& app, const std::string& name, const std::string& help,
                             int least, int most) {
  add(app, name, "", help, [this](const std::string& file) { options_.files.emplace_back(file); })
      ->expected(least, most)
      ->allow_extra_args(most < 0)
      ->required(least > 0);
}

void OptionGroups::add_out(CLI::App& app) {
  add(app, "--out", "FILE", "Write to this file", into(options_.out));
  add_force(app);
}

void OptionGroups::add_force(CLI::App& app) {
  app.add_flag("--force", options_.force,
               "Replace existing files of any kind, except those that the command reads");
}

void OptionGroups::add_devices(CLI::App& app) {
  std::vector<std::string> names;
  for (const Backend& backend : backends_) names.push_back(backend.name());
  add_list(app, "--api", names, "The APIs to use (default: all that are present)",
           [this](const std::string& api) { options_.apis.push_back(api); });
  add(app, "--device", "ID|TEXT|all", "The devices to use (default: every GPU, else the CPU)",
      into(options_.device));
  add(app, "--driver", "TEXT",
      "Where an API has several drivers for a device, use the one with this in its name",
      [this](const std::string& text) { options_.pairing.drivers.push_back(text); });
  add(app, "--pair", "ID,ID", "Treat these as one physical device",
      [this](const std::string& list) {
        const std::vector<std::string>& ids = options_.pairing.pairs.emplace_back(split(list, ','));
        if (ids.size() < 2 || std::set(ids.begin(), ids.end()).size() < ids.size())
          throw InputError(
              "--pair takes two or more different IDs, as in --pair=gpu0,gpu1, not '{}'", list);
      });
  for (const Axis* axis : axes_) {
    if (axis->scope != Axis::Scope::context) continue;
    add_choice(app, "--" + axis->name, axis->values, axis->help,
               [this, axis](const std::string& value) {
                 options_.run.device.settings.values[axis->name] = value;
               });
  }
  add(app, "--timeout", "SECONDS",
      "The longest that one case may take (default: 120, or 10 with --watch)",
      [this](const std::string& text) { options_.run.timeout = seconds_in(text, "--timeout"); });
  add(app, "--peaks", "FILE", "Override the theoretical peaks", into(options_.peaks));
}

void OptionGroups::add_set(CLI::App& app) {
  add(app, "--set", "NAME=V[,V...]", "Override a parameter; several values make a sweep",
      [this](const std::string& text) {
        const std::size_t equals = text.find('=');
        if (equals == std::string::npos) throw InputError("--set takes NAME=VALUE, not '{}'", text);
        std::vector<double>& values = options_.overrides[text.substr(0, equals)] = {};
        for (const std::string& value : values_in(text.substr(equals + 1))) {
          if (value.size() > 1 && value[0] == '0' && std::isdigit(value[1]) != 0)
            throw InputError("--set {}: commas separate values, so write numbers without them",
                             text);
          values.push_back(number_in(value, "--set " + text));
          // A count may well be written as 1e6.
          if (value.find('.') != std::string::npos && is_float({.text = value}, {}))
            options_.set_as_float.insert(text.substr(0, equals));
        }
      });
}

void OptionGroups::add_shader_options(CLI::App& app) {
  add(app, "-D", "NAME[=TEXT]", "Define a macro in every shader; -D 'F(x)=...' too",
      [this](const std::string& text) {
        const std::size_t equals = text.find('=');
        const std::string name = text.substr(0, equals);
        if (!is_macro_name(name) || text.find_first_of("\r\n") != std::string::npos)
          throw InputError("-D takes NAME or NAME=TEXT on one line, not '{}'", text);
        options_.shader.defines[name] = equals == std::string::npos ? "1" : text.substr(equals + 1);
      });
  add(app, "-I", "DIR", "Look for included files here too", [this](const std::string& folder) {
    if (std::error_code error; !std::filesystem::is_directory(folder, error))
      throw InputError("-I {}: there is no such folder", folder);
    options_.shader.include_dirs.emplace_back(folder);
  });
  add(app, "--link", "FILE", "Link this GLSL file with every shader",
      [this](const std::string& file) {
        if (!is_file(file)) throw InputError("--link {}: there is no such file", file);
        options_.shader.links.emplace_back(file);
      });
  add(app, "--entry", "NAME", "The entry point of HLSL or SPIR-V (default: main, or the only one)",
      into(options_.shader.entry));
}

void OptionGroups::add_axis(CLI::App& app, const Axis& axis) {
  add_list(app, "--" + axis.name, axis.values, axis.help,
           [this, &axis](const std::string& value) { add_once(options_.axes[axis.name], value); });
}

void OptionGroups::add_measuring(CLI::App& app) {
  add_devices(app);
  add_set(app);
  add_shader_options(app);
  app.add_flag("--quick", options_.quick, "Small sizes, few samples and no tuning; still verified");
}

void OptionGroups::add_running(CLI::App& app) {
  add(app, "--filter,--benchmark_filter", "REGEX",
      "Run the cases whose names (workload/api/device) match this regular expression",
      into(options_.filter));
  app.add_flag("--list,--benchmark_list_tests", options_.list,
               "Print the case names and run nothing");
  add_measuring(app);
  add(app, "--out,--benchmark_out", "FILE",
      "Write the results file, or JUnit XML if its name ends in .xml", into(options_.out));
  add_force(app);
  app.add_flag("--anonymous", options_.anonymous,
               "Leave the host name, paths and UUIDs out of the results");
  for (const Axis* axis : axes_) {
    if (axis->scope != Axis::Scope::context) add_axis(app, *axis);
  }
  add_benchmark_flags(app);
}

void OptionGroups::add_repeating(CLI::App& app) {
  app.add_flag("--watch", options_.watch, "Run again whenever one of the files is saved");
  app.add_flag_callback(
      "--no-tune", [this] { options_.run.tuning = Tuning::none; }, "Skip the tuner");
  app.add_flag_callback(
         "--retune", [this] { options_.run.tuning = Tuning::fresh; }, "Ignore the tuner's cache")
      ->excludes("--no-tune");
}

void OptionGroups::add_benchmark_flags(CLI::App& app) {
  const std::vector<std::string> formats = {"console", "json", "csv"};
  add(app, "--benchmark_repetitions", "N", "Take N samples, and give each a row",
      [this](const std::string& text) {
        options_.run.samples =
            evaluate_count({.text = text, .where = {"--benchmark_repetitions"}}, {}, "it", 1, 1000);
      });
  add(app, "--benchmark_min_time", "SECONDS|Nx",
      "Time each case, or each repetition, for this long; or put N iterations in each sample",
      [this](const std::string& text) {
        const std::string option = "--benchmark_min_time";
        if (text.ends_with('x')) {
          options_.run.iterations =
              evaluate_count({.text = text.substr(0, text.size() - 1), .where = {option}}, {}, "it",
                             1, 1'000'000'000);
        } else {
          options_.run.sample_time = seconds_in(text, option);
        }
      });
  add_choice(app, "--benchmark_format", formats, "The format of standard output",
             into(options_.format));
  add_choice(app, "--benchmark_out_format", formats, "The format of --out (default: json)",
             into(options_.out_format));
}

void OptionGroups::add_json(CLI::App& app) {
  app.add_flag_callback("--json", [this] { options_.format = "json"; }, "Print JSON");
}

}  // namespace cc
