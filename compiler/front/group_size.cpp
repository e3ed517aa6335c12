#include "compiler/front/group_size.hpp"

#include <fmt/format.h>

#include <regex>

namespace cc {

bool fix_group_size(Source& source, const Size3& size) {
  static const std::regex qualifier(R"(\blocal_size_variable\b)");
  static const std::regex built_in(R"(\bgl_LocalGroupSizeARB\b)");
  static const std::regex extension(R"(#\s*extension\s+GL_ARB_compute_variable_group_size.*)");
  bool found = false;
  for (Unit& unit : source.units) {
    if (unit.body.find("local_size_variable") == std::string::npos) continue;
    found = true;
    unit.body = std::regex_replace(unit.body, extension, "");
    unit.body = std::regex_replace(unit.body, built_in, "gl_WorkGroupSize");
    unit.body =
        std::regex_replace(unit.body, qualifier,
                           fmt::format("local_size_x = {}, local_size_y = {}, local_size_z = {}",
                                       size[0], size[1], size[2]));
  }
  return found;
}

}  // namespace cc
