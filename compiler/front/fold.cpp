#include "compiler/front/fold.hpp"

#include "support/error.hpp"

namespace cc {

Fold fold_groups(const Size3& wanted, const Size3& limit) {
  const double total = 1.0 * wanted[0] * wanted[1] * wanted[2];
  const double most = std::min(1.0 * limit[0] * limit[1], 0x1p31);
  if (total > most)
    throw Unsupported(
        "{:.0f} workgroups exceed the limit of {:.0f} in one dispatch; split the work with "
        "`repeat`",
        total, most);
  const auto groups = static_cast<std::size_t>(total);
  const std::size_t rows = divide_up(groups, limit[0]);
  return {.wanted = wanted,
          .launched = {static_cast<std::uint32_t>(divide_up(groups, rows)),
                       static_cast<std::uint32_t>(rows), 1}};
}

void apply_fold(Source& source, const Fold& fold) {
  const auto [x, y, z] = fold.wanted;
  // A macro is not expanded inside itself, so this reads the real built-in.
  const std::string index =
      fmt::format("(gl_WorkGroupID.x + {}u * gl_WorkGroupID.y)", fold.launched[0]);
  source.defines["gl_WorkGroupID"] =
      y * z == 1
          ? fmt::format("uvec3({}, 0u, 0u)", index)
          : fmt::format("uvec3({0} % {1}u, {0} / {1}u % {2}u, {0} / {3}u)", index, x, y, x * y);
  source.defines["gl_NumWorkGroups"] = fmt::format("uvec3({}u, {}u, {}u)", x, y, z);
  source.defines["gl_GlobalInvocationID"] =
      "(gl_WorkGroupID * gl_WorkGroupSize + gl_LocalInvocationID)";
  source.defines["main"] = "compare_unfolded_main";
  source.units.front().body += fmt::format(
      "void main();\n#undef main\n#undef gl_WorkGroupID\n"
      "void main() {{ if ({} < {}u) compare_unfolded_main(); }}\n",
      index, x * y * z);
}

}  // namespace cc
