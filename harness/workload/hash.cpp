#include "compiler/shader.hpp"
#include "harness/workload/workload.hpp"
#include "support/text.hpp"

namespace cc {
namespace {

/// With includes expanded and comments blanked, and free of where the files lie.
std::string code_of(const std::vector<Path>& files, const Workload& workload) {
  if (is_spirv_file(files.front())) return read_file(files.front());
  std::string code;
  for (const Unit& unit : load_source(files, workload.include_dirs).units) {
    code += std::to_string(unit.version);
    for (const std::string& line : split(unit.body, '\n')) {
      if (line.find_first_not_of(" \t") != std::string::npos &&
          line.find(once_guard_prefix) == std::string::npos)
        code += line + '\n';
    }
  }
  return code;
}

std::string code_of(const std::vector<Pass>& passes, const Workload& workload) {
  std::string code;
  for (const Pass& pass : passes) {
    code += pass.shader.empty() ? code_of(pass.passes, workload) : code_of(pass.shader, workload);
    for (const auto& [api, port] : pass.ports) code += code_of(port.files, workload);
  }
  return code;
}

}  // namespace

std::string hash_workload(const Workload& workload) {
  std::string text = workload.text;
  std::erase(text, '\r');
  text += code_of(workload.passes, workload);
  for (const Declaration& resource : workload.resources) {
    for (const Path& file : {resource.init, resource.expect}) {
      if (!file.empty()) text += stable_hash(read_file(file));
    }
  }
  return stable_hash(text);
}

}  // namespace cc
