// Image and sampler instructions, as calls into runtime/images.cl.

#include "compiler/translate/families.hpp"

namespace cc::translate {
namespace {

/// The first `count` components of a value, padded with zeros to a 3-vector.
std::string padded(Writer& out, Id value, std::string_view scalar, std::size_t count) {
  Texts parts = out.components(value);
  parts.resize(std::min(parts.size(), count));
  parts.resize(3, "0");
  for (std::string& part : parts) part = fmt::format("({}){}", scalar, part);
  return fmt::format("({}3)({})", scalar, join(parts, ", "));
}

std::string texel_position(Writer& out, Id value) { return padded(out, value, "int", 3); }

/// The ID that goes with one bit of the image operands, which start at operand `first`.
std::optional<Id> image_operand(const Instruction& instruction, std::size_t first,
                                std::uint32_t wanted) {
  if (first >= instruction.operands.size() || (instruction[first] & wanted) == 0)
    return std::nullopt;
  std::size_t index = first + 1;
  for (std::uint32_t bit = 1; (bit & wanted) == 0; bit <<= 1U) {
    if ((instruction[first] & bit) != 0) index += bit == SpvImageOperandsGradMask ? 2 : 1;
  }
  return instruction[index];
}

std::string offset(Writer& out, const Instruction& instruction, std::size_t first) {
  for (const std::uint32_t kind : {SpvImageOperandsConstOffsetMask, SpvImageOperandsOffsetMask}) {
    if (const auto value = image_operand(instruction, first, kind))
      return texel_position(out, *value);
  }
  return "(int3)(0)";
}

/// The runtime passes every texel as four words.
void assign_texel(Writer& out, const Instruction& instruction, const std::string& call) {
  const std::string texel = out.temporary("uint4", call);
  const bool real = !out.module().scalar(instruction.type).is_integer();
  out.assign(instruction, out.build(instruction.type, [&](std::uint32_t i) {
    return fmt::format("{}({}.s{})", real ? "as_float" : "", texel, i);
  }));
}

/// Textures have one level, so the level of detail and gradients choose nothing.
std::string sample(Writer& out, const Instruction& instruction) {
  std::string position = padded(out, instruction[1], "float", 3);
  if (instruction.op == SpvOpImageSampleProjExplicitLod) {
    const Module& module = out.module();
    const std::uint32_t dimensions = module.def(module.type_of(instruction[0])[0])[1] + 1;
    position = padded(out, instruction[1], "float", dimensions) + " / " +
               out.component(instruction[1], dimensions);
  }
  return fmt::format("image_sample({}, {}, {})", out.value(instruction[0]), position,
                     offset(out, instruction, 2));
}

std::string gather(Writer& out, const Instruction& instruction) {
  const auto call = [&](const std::string& shift) {
    return fmt::format("image_gather({}, {}, {}, {})", out.value(instruction[0]),
                       padded(out, instruction[1], "float", 3), shift, out.value(instruction[2]));
  };
  const auto offsets = image_operand(instruction, 3, SpvImageOperandsConstOffsetsMask);
  if (!offsets) return call(offset(out, instruction, 3));
  const Texts corners = generate(4, [&](std::uint32_t i) {
    return call(texel_position(out, out.module().def(*offsets)[i])) + ".w";
  });
  return fmt::format("(uint4)({})", join(corners, ", "));
}

void write(Writer& out, const Instruction& instruction) {
  Texts words = out.components(instruction[2]);
  for (std::string& word : words) word = fmt::format("as_uint({})", word);
  words.resize(4, "0u");
  out.statement("image_store({}, {}, (uint4)({}));", out.value(instruction[0]),
                texel_position(out, instruction[1]), join(words, ", "));
}

Pointer texel_pointer(Writer& out, const Instruction& instruction) {
  const std::string image = out.pointer(instruction[0]).lvalue;
  const std::string position = texel_position(out, instruction[1]);
  return {.type = out.module().pointee(instruction.result).result,
          .space = AddressSpace::global,
          .address = {.base = fmt::format("texel_at({}, {})", image, position)},
          .guard = fmt::format("(is_inside({}, {}))", image, position)};
}

}  // namespace

std::string image_initialiser(const std::string& data, const std::string& size,
                              const ImageSpec& spec) {
  constexpr std::array kinds = {"KIND_UINT", "KIND_SINT", "KIND_REAL", "KIND_UNORM", "KIND_SNORM"};
  constexpr std::array wraps = {"WRAP_CLAMP", "WRAP_REPEAT", "WRAP_MIRROR", "WRAP_BORDER"};
  const Scalar scalar = spec.format->scalar;
  return fmt::format("{{{}, {}, (float4)({:#}f), {}, {}, {}, {}, {:d}, {}}}", data, size,
                     fmt::join(spec.sampler.border, "f, "), spec.shape.dimensions,
                     kinds.at(static_cast<std::size_t>(scalar.kind)), scalar.bits,
                     spec.format->channels, spec.sampler.filter == Filter::linear,
                     wraps.at(static_cast<std::size_t>(spec.sampler.wrap)));
}

bool images(Writer& out, const Instruction& instruction) {
  switch (instruction.op) {
    case SpvOpImage: out.assign(instruction, out.value(instruction[0])); break;
    case SpvOpImageRead:
    case SpvOpImageFetch:
      assign_texel(out, instruction,
                   fmt::format("image_load({}, {} + {})", out.value(instruction[0]),
                               texel_position(out, instruction[1]), offset(out, instruction, 2)));
      break;
    case SpvOpImageSampleExplicitLod:
    case SpvOpImageSampleProjExplicitLod:
      assign_texel(out, instruction, sample(out, instruction));
      break;
    case SpvOpImageGather: assign_texel(out, instruction, gather(out, instruction)); break;
    case SpvOpImageWrite: write(out, instruction); break;
    case SpvOpImageTexelPointer:
      out.set_pointer(instruction.result, texel_pointer(out, instruction));
      break;
    case SpvOpImageQuerySize:
    case SpvOpImageQuerySizeLod:
      out.assign(instruction, out.build(instruction.type, [&](std::uint32_t i) {
        return fmt::format("{}.size.s{}", out.value(instruction[0]), i);
      }));
      break;
    case SpvOpImageQueryLevels: out.assign(instruction, "1u"); break;
    default: return false;
  }
  return true;
}

}  // namespace cc::translate
