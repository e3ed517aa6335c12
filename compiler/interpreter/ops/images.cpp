// Image and sampler instructions.

#include <fmt/format.h>

#include "compiler/interpreter/ops/families.hpp"
#include "compiler/interpreter/ops/image_access.hpp"

namespace cc::interpreter {
namespace {

Value query(Builder& out, const Instruction& instruction) {
  const std::uint32_t site = out.add_site(
      {.kind = Kind::out_of_bounds,
       .describe =
           [](const Event& event) {
             return fmt::format("The size of level {} is asked for, and the image has {}",
                                static_cast<std::int32_t>(event.values[0]), event.values[1]);
           },
       .fix = "Keep the level below textureQueryLevels()."});
  const auto run = [site, op = instruction.op, line = out.line()](Workgroup& group,
                                                                  const Operation& self) {
    for (const Lane lane : group.lanes().list) {
      const std::optional<Texture>& texture = group.resource(group.row(self.in[0])[lane]).texture;
      const Word level = group.row(self.in[1])[lane];
      Poison poison = group.used_poison(self.in, lane, line);
      Size3 answer = {};
      if (texture && level < texture->levels()) {
        answer = texture->size(level);
        answer[2] /= texture->shape().faces();
        if (op == SpvOpImageQueryLevels) answer[0] = static_cast<std::uint32_t>(texture->levels());
        if (op == SpvOpImageQuerySamples) answer[0] = texture->samples();
      } else if (texture && poison == 0) {
        poison =
            group.tracker.raise({.site = site, .lane = lane, .values = {level, texture->levels()}});
      }
      for (std::size_t i = 0; i < self.out.size(); ++i) {
        group.row(self.out[i])[lane] = answer.at(i);
        group.set_poison(self.out[i], lane, poison);
      }
    }
  };
  Value result = out.temporaries(instruction.type);
  const Number level =
      instruction.operands.size() > 1 ? out.number(instruction[1]) : out.constant(0);
  out.emit({.run = run,
            .in = {out.number(instruction[0]).slot, level.slot},
            .out = slots_of(result),
            .weight = 12,
            .identity = identity_of(&image_input::texel, {instruction.op}),
            .is_query = true});
  return result;
}

Pointer texel_pointer(Builder& out, const Instruction& instruction) {
  Pointer pointer = out.pointer(instruction[0]);
  pointer.index = ImageAccess(out, instruction, load(out, pointer), 3).locate(out);
  pointer.space = Pointer::Space::resource;
  pointer.type = out.module().pointee(instruction.result).result;
  return pointer;
}

std::optional<Value> image_value(Builder& out, const Instruction& instruction) {
  const auto access = [&](std::size_t first) {
    return ImageAccess(out, instruction, out.value(instruction[0]), first);
  };
  const auto look_up = [&](bool compares, bool projects) {
    return access(compares ? 3 : 2).look_up(out, instruction, compares, projects);
  };
  switch (instruction.op) {
    case SpvOpImage: return Value{out.number(instruction[0])};
    case SpvOpSampledImage: return Value{out.number(instruction[0]), out.number(instruction[1])};
    case SpvOpImageRead:
    case SpvOpImageFetch: return access(2).fetch(out, instruction);
    case SpvOpImageSampleExplicitLod: return look_up(false, false);
    case SpvOpImageSampleProjExplicitLod: return look_up(false, true);
    case SpvOpImageSampleDrefExplicitLod:
    case SpvOpImageDrefGather: return look_up(true, false);
    case SpvOpImageSampleProjDrefExplicitLod: return look_up(true, true);
    case SpvOpImageGather: return access(3).look_up(out, instruction, false, false);
    case SpvOpImageQuerySize:
    case SpvOpImageQuerySizeLod:
    case SpvOpImageQueryLevels:
    case SpvOpImageQuerySamples: return query(out, instruction);
    default: return std::nullopt;
  }
}

}  // namespace

bool images(Builder& out, const Instruction& instruction) {
  if (instruction.op == SpvOpImageWrite) {
    ImageAccess(out, instruction, out.value(instruction[0]), 3)
        .store(out, out.value(instruction[2]));
  } else if (instruction.op == SpvOpImageTexelPointer) {
    out.set_pointer(instruction.result, texel_pointer(out, instruction));
  } else if (std::optional<Value> value = image_value(out, instruction)) {
    out.define(instruction, std::move(*value));
  } else {
    return false;
  }
  return true;
}

}  // namespace cc::interpreter
