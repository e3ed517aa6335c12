#include "compiler/interpreter/ops/image_access.hpp"

#include <fmt/format.h>

#include "compiler/interpreter/ops/families.hpp"

namespace cc::interpreter {
namespace {

std::string texel_text(const Where& where, std::size_t coordinates) {
  std::vector<Signed> place(where.begin(),
                            where.begin() + static_cast<std::ptrdiff_t>(coordinates));
  return coordinates == 1 ? std::to_string(place[0]) : fmt::format("({})", fmt::join(place, ", "));
}

const Binding& binding_of(const Builder& out, const Value& image) {
  const auto known = out.descriptors.find(image.front().slot);
  if (known == out.descriptors.end()) out.unsupported("an image that is kept in a variable");
  return out.bindings()[known->second];
}

AccessKind access_kind_of(const Builder& out, const Instruction& instruction) {
  if (out.peeks.contains(instruction.result)) return AccessKind::atomic;
  const Module& module = out.module();
  const Instruction& image = module.def(instruction[0]);
  return image.op == SpvOpLoad && out.pointer(image[0]).is_volatile ? AccessKind::by_volatile
                                                                    : AccessKind::plain;
}

bool is_coherent(const Builder& out, const Instruction& instruction, std::size_t first_operand) {
  const Instruction& image = out.module().def(instruction[0]);
  return (image.op == SpvOpLoad && out.pointer(image[0]).is_coherent) ||
         (instruction.operands.size() > first_operand &&
          (instruction[first_operand] & SpvImageOperandsNonPrivateTexelMask) != 0);
}

}  // namespace

ImageAccess::ImageAccess(Builder& out, const Instruction& instruction, const Value& image,
                         std::size_t first)
    : line_(out.line()),
      binding_(binding_of(out, image)),
      inputs_(image_input::texel, out.constant(0)),
      memory_(
          out,
          {.variable = name(),
           .kind = access_kind_of(out, instruction),
           .op = instruction.op == SpvOpImageWrite ? AccessOp::store : AccessOp::load,
           .space = AddressSpace::image,
           .memory = static_cast<std::size_t>(&binding_ - out.bindings().data()) - binding_.element,
           .is_coherent = is_coherent(out, instruction, first)},
          [name = name(), count = coordinates()](const Where& where) {
            return count == 0 ? fmt::format("A texel of '{}'", name)
                              : fmt::format("Texel {} of '{}'", texel_text(where, count), name);
          }) {
  inputs_[image_input::image] = image.front();
  inputs_[image_input::sampler] = image.back();
  const auto take = [&](std::size_t place, std::size_t operand) {
    std::ranges::copy(out.value(instruction[operand]), &inputs_[place]);
  };
  take(image_input::position, 1);
  if (first == 3 && instruction.op != SpvOpImageWrite)
    take(instruction.op == SpvOpImageTexelPointer ? image_input::sample : image_input::reference,
         2);
  const auto operand = [&](std::uint32_t mask) { return instruction.image_operand(first, mask); };
  if (const auto at = operand(SpvImageOperandsLodMask)) take(image_input::level, *at);
  if (const auto at = operand(SpvImageOperandsSampleMask)) take(image_input::sample, *at);
  if (const auto at = operand(SpvImageOperandsConstOffsetMask)) take(image_input::offsets, *at);
  if (const auto at = operand(SpvImageOperandsOffsetMask)) take(image_input::offsets, *at);
  if (const auto at = operand(SpvImageOperandsGradMask)) {
    take(image_input::slopes, *at);
    take(image_input::slopes + 3, *at + 1);
    has_slopes_ = true;
  }
  if (const auto at = operand(SpvImageOperandsConstOffsetsMask)) {
    for (std::size_t i = 0; const Number& number : out.value(instruction[*at])) {
      inputs_[image_input::offsets + (i / 2 * 3) + (i % 2)] = number;
      ++i;
    }
    has_four_offsets_ = true;
  }
}

Value ImageAccess::fetch(Builder& out, const Instruction& instruction) {
  check_bounds(out,
               "Vulkan leaves such a texel undefined: clamp the coordinates, or test them "
               "against the image's size.");
  return emit(out, instruction.type, &ImageAccess::run_fetch, 60);
}

Value ImageAccess::look_up(Builder& out, const Instruction& instruction, bool compares,
                           bool projects) {
  gathers_ = instruction.op == SpvOpImageGather || instruction.op == SpvOpImageDrefGather;
  compares_ = compares;
  if (projects) {
    const Number divisor = inputs_[image_input::position + binding_.shape.coordinates()];
    for (std::size_t i = 0; i < binding_.shape.coordinates(); ++i)
      inputs_[image_input::position + i] =
          apply(out, SpvOpFDiv, {inputs_[image_input::position + i], divisor});
    if (compares)
      inputs_[image_input::reference] =
          apply(out, SpvOpFDiv, {inputs_[image_input::reference], divisor});
  }
  return emit(out, instruction.type, &ImageAccess::run_look_up, 100);
}

void ImageAccess::store(Builder& out, const Value& texel) {
  check_bounds(out,
               "OpenGL drops such a store, but Vulkan forbids it without robust image "
               "access: test the coordinates against imageSize().");
  inputs_.insert(inputs_.end(), texel.begin(), texel.end());
  const bool is_float = !texel.front().type.is_integer();
  range_site_ = out.add_site({.kind = is_float ? Kind::precision : Kind::domain,
                              .variable = name(),
                              .describe =
                                  [type = texel.front().type](const Event& event) {
                                    return fmt::format("{} does not fit the format {}",
                                                       format_scalar(event.values[0], type),
                                                       image_formats()[event.values[1]].name);
                                  },
                              .fix = "Clamp it, or use a wider format."});
  out.emit({.run = std::bind_front(&ImageAccess::run_store, *this),
            .in = slots_of(inputs_),
            .weight = 100,
            .is_seen_by_others = true,
            .effort = {.instructions = 2, .texels = 1},
            .access = memory_.index()});
}

Slot ImageAccess::locate(Builder& out) {
  check_bounds(out, "Test the coordinates against imageSize().");
  const Slot offset = out.temporary(uint32).slot;
  out.emit({.run = std::bind_front(&ImageAccess::run_locate, *this),
            .in = slots_of(inputs_),
            .out = {offset},
            .weight = 40});
  return offset;
}

void ImageAccess::check_bounds(Builder& out, const char* fix) {
  const auto describe = [name = name(), count = binding_.shape.coordinates()](const Event& event) {
    const auto [level, sample] = std::pair{static_cast<std::int32_t>(event.values[3]),
                                           static_cast<std::int32_t>(event.values[3] >> 32U)};
    const Word sides = event.values[4];
    const std::array size = {sides & 0xFFFFFFFFU, sides >> 32U & 0xFFFFU, sides >> 48U};
    return fmt::format(
        "Texel {}{}{} is outside '{}', {}", texel_text(event.values, count),
        level != 0 ? fmt::format(" of level {}", level) : "",
        sample != 0 ? fmt::format(", sample {},", sample) : "", name,
        sides == 0 ? "which has no such level"
                   : fmt::format("whose size is {}", fmt::join(std::span(size).first(count), "x")));
  };
  bounds_site_ =
      out.add_site({.kind = Kind::out_of_bounds,
                    .variable = name(),
                    // A filter's taps all lack the one clamp.
                    .key = fmt::format("{} {} {}", out.program().shader->source.name, name(), fix),
                    .describe = describe,
                    .fix = fix,
                    .is_resource = true});
}

Value ImageAccess::emit(Builder& out, Id type,
                        void (ImageAccess::*run)(Workgroup&, const Operation&) const,
                        std::uint32_t weight) {
  Value result = out.temporaries(type);
  result_ = result.front().type;
  out.emit(
      {.run = std::bind_front(run, *this),
       .in = slots_of(inputs_),
       .out = slots_of(result),
       .weight = weight,
       .identity = identity_of(&image_input::texel, {weight, result.size(), gathers_ ? 1U : 0U}),
       .effort = {.instructions = 2, .texels = 1},
       .access = memory_.index()});
  return result;
}

}  // namespace cc::interpreter
