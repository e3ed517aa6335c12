#include "harness/catalog/catalog.hpp"

#include "support/error.hpp"
#include "support/text.hpp"

namespace cc {
namespace {

Workload workload_in(const std::string& text, const Path& file, const ShaderOptions& given) {
  Workload workload = parse_workload(text, file);
  workload.given = given;
  return workload;
}

Workload open_file(const Path& file, ShaderCache& shaders, const ShaderOptions& given,
                   const Guessing& guessing = {}) {
  if (is_workload_file(file)) return workload_in(read_text(file), file, given);
  const Guess guess = guess_workload({.files = {file},
                                      .options = given,
                                      .spelling = [](const Path& path) { return path.filename(); },
                                      .guessing = guessing},
                                     shaders);
  Workload workload = workload_in(guess.text, file.generic_string() + " (assumed)", given);
  workload.assumptions = guess.assumptions;
  workload.growth = guess.growth;
  workload.evidence = guess.evidence;
  return workload;
}

}  // namespace

Workload open_workload(const Registration& registered, ShaderCache& shaders,
                       const ShaderOptions& given) {
  Workload workload = open_file(registered.file, shaders, given);
  workload.registration = &registered;
  return workload;
}

Workload open_workload(const Path& file, ShaderCache& shaders, const ShaderOptions& given,
                       Catalog catalog, const Guessing& guessing) {
  if (is_file(file) || file.has_extension() || file.has_parent_path()) {
    Workload workload = open_file(file, shaders, given, guessing);
    for (const Registration& registered : catalog) {
      if (std::error_code absent; equivalent(file, registered.file, absent))
        workload.registration = &registered;
    }
    return workload;
  }
  std::vector<std::string> names = {"devices", "init",    "emit",    "port", "check",
                                    "capture", "profile", "inspect", "ab",   "tune",
                                    "doctor",  "report",  "diff"};
  for (const Registration& registered : catalog) {
    Workload workload = open_workload(registered, shaders, given);
    if (workload.name == file) return workload;
    names.push_back(workload.name);
  }
  throw InputError("'{}' is not a file, a command or a built-in workload{}", file.generic_string(),
                   did_you_mean(file.generic_string(), names));
}

}  // namespace cc
