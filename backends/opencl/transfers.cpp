#include "backends/opencl/transfers.hpp"

#include <bit>

#include "backends/opencl/image.hpp"
#include "backends/opencl/memory.hpp"
#include "backends/opencl/program.hpp"

namespace cc::opencl {
namespace {

/// One level of a part of an image, as a box of an OpenCL image or as a range of a buffer.
struct Place {
  cl_mem handle = nullptr;
  bool native = false;
  Box box;
  Range bytes;
};

Place place_in(const Storage& storage, const Subresource& part, std::size_t index) {
  const std::size_t level = part.levels.first + index;
  const auto* native = dynamic_cast<const Image*>(&storage);
  const ImageSpec& spec = image_spec_of(storage);
  return {
      .handle =
          native != nullptr ? native->handle(level) : dynamic_cast<const Memory&>(storage).handle(),
      .native = native != nullptr,
      .box = box_of(spec, level, part.layers),
      .bytes = {.first = spec.level_offset(level) + (part.layers.first * spec.layer_bytes(level)),
                .count = part.layers.count * spec.layer_bytes(level)}};
}

cl_int enqueue_copy(cl_command_queue commands, const Place& from, const Place& to,
                    cl_event* event) {
  if (from.native && to.native)
    return CL(clEnqueueCopyImage)(commands, from.handle, to.handle, from.box.origin.data(),
                                  to.box.origin.data(), to.box.region.data(), 0, nullptr, event);
  if (from.native)
    return CL(clEnqueueCopyImageToBuffer)(commands, from.handle, to.handle, from.box.origin.data(),
                                          from.box.region.data(), to.bytes.first, 0, nullptr,
                                          event);
  if (to.native)
    return CL(clEnqueueCopyBufferToImage)(commands, from.handle, to.handle, from.bytes.first,
                                          to.box.origin.data(), to.box.region.data(), 0, nullptr,
                                          event);
  return CL(clEnqueueCopyBuffer)(commands, from.handle, to.handle, from.bytes.first, to.bytes.first,
                                 from.bytes.count, 0, nullptr, event);
}

/// A fill takes only patterns whose size is a power of two, so any other is written once and
/// doubled until it covers the range.
void add_fill(cl_command_queue commands, cl_mem buffer, Range bytes, const Bytes& pattern,
              Enqueues& calls) {
  if (std::has_single_bit(pattern.size())) {
    calls.emplace_back([=](cl_event* event) {
      return CL(clEnqueueFillBuffer)(commands, buffer, pattern.data(), pattern.size(), bytes.first,
                                     bytes.count, 0, nullptr, event);
    });
    return;
  }
  calls.emplace_back([=](cl_event* event) {
    return CL(clEnqueueWriteBuffer)(commands, buffer, CL_FALSE, bytes.first, pattern.size(),
                                    pattern.data(), 0, nullptr, event);
  });
  for (std::size_t done = pattern.size(); done < bytes.count; done *= 2) {
    calls.emplace_back([=](cl_event* event) {
      return CL(clEnqueueCopyBuffer)(commands, buffer, buffer, bytes.first, bytes.first + done,
                                     std::min(done, bytes.count - done), 0, nullptr, event);
    });
  }
}

}  // namespace

Enqueues Transfers::prepare(const Copy& copy) const {
  if (!is_of_image(copy.from_part)) {
    return {[copy](cl_event* event) {
      return dynamic_cast<const Memory&>(*copy.from)
          .enqueue_copy(copy.from_part.bytes, dynamic_cast<const Memory&>(*copy.to),
                        copy.to_part.bytes.first, event);
    }};
  }
  Enqueues calls;
  for (std::size_t i = 0; i < copy.from_part.levels.count; ++i) {
    calls.emplace_back([commands = queue_->commands.get(),
                        from = place_in(*copy.from, copy.from_part, i),
                        to = place_in(*copy.to, copy.to_part, i)](cl_event* event) {
      return enqueue_copy(commands, from, to, event);
    });
  }
  return calls;
}

Enqueues Transfers::prepare(const Clear& clear) const {
  cl_command_queue commands = queue_->commands.get();
  Enqueues calls;
  if (!is_of_image(clear.part)) {
    add_fill(commands, dynamic_cast<const Memory&>(*clear.target).handle(), clear.part.bytes,
             clear.pattern, calls);
    return calls;
  }
  const auto colour = clear_colour(*image_spec_of(*clear.target).format, clear.pattern.data());
  for (std::size_t i = 0; i < clear.part.levels.count; ++i) {
    const Place place = place_in(*clear.target, clear.part, i);
    if (!place.native) {
      add_fill(commands, place.handle, place.bytes, clear.pattern, calls);
      continue;
    }
    calls.emplace_back([=](cl_event* event) {
      return CL(clEnqueueFillImage)(commands, place.handle, colour.data(), place.box.origin.data(),
                                    place.box.region.data(), 0, nullptr, event);
    });
  }
  return calls;
}

Enqueues Transfers::prepare(const Mipmaps& mipmaps) {
  const ImageSpec& spec = image_spec_of(*mipmaps.image);
  const std::string source = mipmap_kernel_source(spec);
  Owned<cl_program>& program = programs_[source];
  if (!program) program = build_program(*queue_, source, "-w");
  Enqueues calls;
  for (std::size_t level = 1; level < spec.levels; ++level) {
    cl_kernel kernel = kernels_
                           .emplace_back(create("creating the kernel", CL(clCreateKernel),
                                                program.get(), translated_kernel_name))
                           .get();
    const Argument argument{
        .storage = mipmaps.image,
        .part = {.levels = {.first = level - 1, .count = 2}, .layers = {.count = spec.layers()}}};
    using enum KernelArgument::Role;
    for (cl_uint index = 0; const auto role : {texels, image_size, image_part}) {
      const Bytes value = image_argument(role, argument);
      check(CL(clSetKernelArg)(kernel, index++, value.size(), value.data()), "making mipmaps");
    }
    calls.emplace_back([commands = queue_->commands.get(), kernel,
                        box = box_of(spec, level, argument.part.layers)](cl_event* event) {
      return CL(clEnqueueNDRangeKernel)(commands, kernel, 3, nullptr, box.region.data(), nullptr, 0,
                                        nullptr, event);
    });
  }
  return calls;
}

}  // namespace cc::opencl
