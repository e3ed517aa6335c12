#include "harness/catalog/dependencies.hpp"

#include "compiler/shader.hpp"
#include "harness/workload/toml.hpp"
#include "support/error.hpp"

namespace cc {
namespace {

class DependencyWalk {
public:
  DependencyWalk(std::vector<Path> include_dirs, std::function<void(const Path&)> provide)
      : include_dirs_(std::move(include_dirs)), provide_(std::move(provide)) {}

  std::set<Path> from(const Path& file) {
    add(file);
    try {
      is_workload_file(file) ? add_workload(file) : add_includes({file});
    } catch (const InputError&) {
      // Whoever opens the file will say what is wrong with it.
      return files_;
    }
    return files_;
  }

private:
  void add(const Path& file) {
    if (files_.insert(file.lexically_normal()).second) provide_(file.lexically_normal());
  }

  void add_workload(const Path& file) {
    const std::string text = read_text(file);
    // The workload cannot be read until its files are there, so any string may be one's name.
    add_strings(parse_toml(text, file.generic_string()), file.parent_path());
    const Workload workload = parse_workload(text, file);
    std::ranges::copy(workload.include_dirs, std::back_inserter(include_dirs_));
    add_passes(workload.passes);
  }

  void add_strings(const Toml& value, const Path& folder) {
    if (value.kind == Toml::Kind::string) add(folder / value.value);
    for (const Toml& child : value.children) add_strings(child, folder);
  }

  void add_passes(const std::vector<Pass>& passes) {
    for (const Pass& pass : passes) {
      add_includes(pass.shader);
      for (const auto& [api, port] : pass.ports) add_includes(port.files);
      add_passes(pass.passes);
    }
  }

  void add_includes(const std::vector<Path>& files) {
    if (files.empty() || is_spirv_file(files.front())) return;
    load_source(files, include_dirs_, {}, [&](const Path& file) { add(file); });
  }

  std::vector<Path> include_dirs_;
  std::function<void(const Path&)> provide_;
  std::set<Path> files_;
};

}  // namespace

std::set<Path> files_behind(const Path& file, const std::vector<Path>& include_dirs,
                            const std::function<void(const Path&)>& provide) {
  return DependencyWalk(include_dirs, provide).from(file);
}

}  // namespace cc
