#include "backends/vulkan/image_layouts.hpp"

namespace cc::vulkan {
namespace {

/// Buffers have no layouts, so they are left out.
void add_use(ImageLayouts& layouts, Storage* storage, MemoryUse use, bool writes,
             const Range& levels) {
  if (auto* image = dynamic_cast<Image*>(storage)) layouts[image].add(use, writes, levels);
}

}  // namespace

ImageLayouts layouts_for(const Call& call) {
  ImageLayouts layouts;
  for (std::size_t i = 0; i < call.arguments.size(); ++i) {
    const Binding& binding = call.program->info().interface.bindings[i];
    const Argument& argument = call.arguments[i];
    if (binding.used)
      add_use(layouts, argument.storage, use_of(binding.kind), binding.writes,
              argument.part.levels);
  }
  return layouts;
}

ImageLayouts layouts_for(const Plan& plan, const Command& command) {
  if (const Dispatch* dispatch = command.dispatch()) return layouts_for(plan.calls[dispatch->call]);
  ImageLayouts layouts;
  if (const auto* copy = std::get_if<Copy>(&command.work)) {
    add_use(layouts, copy->from, MemoryUse::image_copy, false, copy->from_part.levels);
    add_use(layouts, copy->to, MemoryUse::image_copy, true, copy->to_part.levels);
  } else if (const auto* clear = std::get_if<Clear>(&command.work)) {
    add_use(layouts, clear->target, MemoryUse::image_copy, true, clear->part.levels);
  } else {
    auto& image = dynamic_cast<Image&>(*std::get<Mipmaps>(command.work).image);
    add_use(layouts, &image, MemoryUse::mipmaps, true, {.count = image.spec().levels});
  }
  return layouts;
}

}  // namespace cc::vulkan
