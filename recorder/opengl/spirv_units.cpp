#include <spirv/unified1/spirv.h>

#include <cstring>

#include "recorder/opengl/units.hpp"

namespace cc::recorder {
namespace {

using Words = std::span<const std::uint32_t>;

const TextureTarget& target_of(Words image) {
  const Shape shape = spirv_shape(image.subspan(2));
  const auto target = std::ranges::find(texture_targets(), shape, &TextureTarget::shape);
  if (target == texture_targets().end()) throw Unsupported("OpenGL has no such kind of texture");
  return *target;
}

}  // namespace

std::vector<recording::Operand> record_spirv_units(const std::string& module) {
  constexpr std::size_t header_words = 5;
  std::vector<std::uint32_t> words(module.size() / 4);
  std::memcpy(words.data(), module.data(), words.size() * 4);
  std::map<std::uint32_t, Words> definitions;
  std::map<std::uint32_t, std::uint32_t> bindings;
  std::vector<recording::Operand> operands;
  const auto op_of = [](Words instruction) { return instruction[0] & SpvOpCodeMask; };
  // The driver has taken the module, so it is well formed.
  for (Words rest = Words(words).subspan(header_words); !rest.empty();) {
    const Words each =
        rest.first(std::clamp<std::size_t>(rest[0] >> SpvWordCountShift, 1, rest.size()));
    rest = rest.subspan(each.size());
    const std::uint32_t op = op_of(each);
    if (op == SpvOpDecorate && each[2] == SpvDecorationBinding) bindings[each[1]] = each[3];
    if (op >= SpvOpTypeVoid && op <= SpvOpTypePointer) definitions[each[1]] = each;
    if (op == SpvOpConstant || op == SpvOpSpecConstant) definitions[each[2]] = each;
    if (op != SpvOpVariable || each[3] != SpvStorageClassUniformConstant) continue;
    Words type = definitions.at(definitions.at(each[1])[3]);
    const bool is_array = op_of(type) == SpvOpTypeArray && definitions.contains(type[3]);
    const std::uint32_t count = is_array ? definitions.at(type[3])[3] : 1;
    if (is_array) type = definitions.at(type[2]);
    if (op_of(type) != SpvOpTypeImage && op_of(type) != SpvOpTypeSampledImage) continue;
    for (GLuint unit = bindings[each[2]]; unit < bindings[each[2]] + count; ++unit)
      operands.push_back(op_of(type) == SpvOpTypeImage
                             ? record_image_unit(unit)
                             : record_texture_unit(unit, target_of(definitions.at(type[2]))));
  }
  return operands;
}

}  // namespace cc::recorder
