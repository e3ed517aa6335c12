#include "compiler/shader.hpp"
#include "harness/workload/workload.hpp"
#include "support/error.hpp"

namespace cc {

std::vector<Path> ShaderOptions::linked(std::vector<Path> files) const {
  for (const Path& link : links) {
    if (is_spirv_file(files.front()) || files.front().extension() == ".hlsl")
      throw InputError("--link is only for GLSL, and {} is not GLSL",
                       files.front().generic_string());
    const auto is_link = [&](const Path& file) {
      std::error_code absent;
      return equivalent(file, link, absent);
    };
    if (std::ranges::none_of(files, is_link)) files.push_back(link);
  }
  return files;
}

}  // namespace cc
