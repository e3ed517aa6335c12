#include "harness/workload/sizing.hpp"

#include <algorithm>
#include <cmath>

#include "harness/workload/data_file.hpp"
#include "support/error.hpp"
#include "support/platform.hpp"
#include "support/text.hpp"

namespace cc {
namespace {

using Bindings = std::vector<const Binding*>;

void require_bytes(const Declaration& declared, double bytes) {
  // The host keeps the initial contents and a result.
  const double limit = static_cast<double>(host_memory_bytes()) / 2;
  if (bytes <= limit) return;
  throw InputError(
      "{}: with '{}' the workload needs {}, and the limit is {}, half of this host's memory",
      declared.where, declared.name, format_bytes(bytes), format_bytes(limit));
}

Layout choose_layout(const Bindings& bindings) {
  if (bindings.empty()) {
    const Extent words{.count = 0, .stride = 4};
    return {.fields = {{.name = "word[]", .scalar = uint32, .arrays = {words}}}, .tail = words};
  }
  const auto unsized = std::ranges::find_if(
      bindings, [](const Binding* binding) { return binding->layout.is_unsized(); });
  return (unsized != bindings.end() ? *unsized
                                    : std::ranges::max(bindings, {},
                                                       [](const Binding* binding) {
                                                         return binding->layout.fixed_bytes();
                                                       }))
      ->layout;
}

std::size_t element_count(const Resource& resource, const Views& views, const Params& params) {
  const Declaration& declared = resource.declared;
  const Layout& layout = resource.layout;
  if (declared.count) {
    const std::size_t count =
        evaluate_count(*declared.count, params, fmt::format("the count of '{}'", resource.name));
    if (layout.is_unsized() || count == std::max<std::size_t>(layout.tail.count, 1))
      return layout.tail.stride == 0 ? 0 : count;
    throw InputError("{}: '{}' has a count of {}, but its block has a fixed size of {} bytes",
                     declared.count->where, resource.name, count, layout.fixed_bytes());
  }
  if (!layout.is_unsized()) return layout.tail.count;
  const Path& file = declared.init.empty() ? declared.expect : declared.init;
  if (file.empty() && views.indirect && views.bindings.empty()) return 3;
  if (file.empty())
    throw InputError("{}: '{}' has an unsized array, so it needs a count or an init file",
                     declared.where, resource.name);
  return count_elements(file, resource);
}

void size_buffer(Resource& resource, const Views& views, const Bindings& all,
                 const Params& params) {
  const Declaration& declared = resource.declared;
  resource.layout = choose_layout(views.bindings.empty() ? all : views.bindings);
  resource.final_layout =
      views.last_writer == nullptr ? resource.layout : views.last_writer->layout;
  const std::size_t count = element_count(resource, views, params);
  require_bytes(declared,
                static_cast<double>(count) * static_cast<double>(resource.layout.tail.stride));
  resource.size_bytes = resource.layout.size_bytes(count);
  resource.pinned = declared.on_host && evaluate(declared.pinned, params) != 0;
  std::size_t needed = views.indirect ? 12 : 0;
  for (const Binding* binding : all) needed = std::max(needed, binding->layout.fixed_bytes());
  if (resource.size_bytes < needed)
    throw InputError("{}: '{}' has {} bytes, but a pass needs at least {}", declared.where,
                     resource.name, resource.size_bytes, needed);
  if (declared.on_host && !views.copied)
    throw InputError("{}: '{}' is on the host, where only a copy pass can use it", declared.where,
                     resource.name);
}

const ImageFormat* choose_format(const Declaration& declared, const Bindings& bindings) {
  const ImageFormat* format = declared.format;
  for (const Binding* binding : bindings) {
    if (format == nullptr) format = binding->format;
    if (binding->format != nullptr && binding->format != format) {
      throw InputError("{}: '{}' is {}, but a shader declares it as {}", declared.where,
                       declared.name, format->name, binding->format->name);
    }
  }
  if (format != nullptr) return format;
  if (is_picture(declared.init))
    return find_image_format(bindings.front()->texel.is_integer() ? "rgba8ui" : "rgba8");
  return find_image_format(std::array{"rgba32ui", "rgba32i", "rgba32f"}.at(
      static_cast<std::size_t>(bindings.front()->texel.kind)));
}

Size3 image_size(const Declaration& declared, const ImageSpec& spec, const Params& params) {
  const std::size_t dimensions = spec.shape.coordinates();
  Size3 size = {1, 1, 1};
  if (declared.size.empty() && !declared.init.empty()) {
    const std::vector<std::size_t> shape = read_array(declared.init).shape;
    if (shape.size() >= dimensions && std::ranges::count(shape, 0) == 0) {
      for (std::size_t axis = 0; axis < dimensions; ++axis)
        size.at(axis) = static_cast<std::uint32_t>(shape[dimensions - 1 - axis]);
      return size;
    }
  }
  if (declared.size.size() != dimensions)
    throw InputError("{}: '{}' needs a size of {} numbers", declared.where, declared.name,
                     dimensions);
  for (std::size_t axis = 0; axis < dimensions; ++axis)
    size.at(axis) = static_cast<std::uint32_t>(evaluate_count(
        declared.size[axis], params, fmt::format("a side of '{}'", declared.name), 1, 1U << 30U));
  return size;
}

/// The APIs differ on a border that the format could not hold.
void require_border(const Declaration& declared, const ImageFormat& format) {
  const Scalar scalar = format.scalar;
  for (const float part : declared.sampler.border) {
    bool fits = scalar.kind == Scalar::Kind::real;
    if (scalar.is_normalised()) fits = std::abs(part) <= 1 && part >= lowest_code(scalar);
    if (scalar.is_integer())
      fits = part == std::floor(part) && part >= std::max(lowest_code(scalar), -0x1p24 + 1) &&
             part <= std::min(highest_code(scalar), 0x1p24 - 1);
    if (!fits)
      throw InputError("{}: {} cannot be the border of '{}', which is {}{}", declared.where, part,
                       declared.name, format.name,
                       std::abs(part) < 0x1p24 ? "" : "; the limit is 2^24");
  }
}

void size_image(Resource& resource, const Views& views, const Bindings& all, const Params& params) {
  const Declaration& declared = resource.declared;
  if (all.empty() || views.indirect || views.copied)
    throw InputError("{}: '{}' is an image, which only a shader can use", declared.where,
                     resource.name);
  ImageSpec spec{.shape = all.front()->shape,
                 .format = choose_format(declared, all),
                 .sampler = declared.sampler};
  const Scalar stored = spec.format->scalar;
  for (const Binding* binding : all) {
    (binding->kind == Binding::Kind::sampler ? spec.sampled : spec.stored) = true;
    if (binding->shape != spec.shape)
      throw InputError("{}: the passes disagree on the dimensions of '{}'", declared.where,
                       resource.name);
    if (binding->texel.kind != (stored.is_integer() ? stored.kind : Scalar::Kind::real)) {
      throw InputError("{}: '{}' is {}, but a shader reads it as {}", declared.where, resource.name,
                       spec.format->name, name_of(binding->texel));
    }
  }
  if (stored.is_integer() && spec.sampler.filter == Filter::linear)
    throw InputError("{}: '{}' holds integers, which cannot be filtered", declared.where,
                     resource.name);
  require_border(declared, *spec.format);
  spec.size = image_size(declared, spec, params);
  require_bytes(declared, 1.0 * spec.size[0] * spec.size[1] * spec.size[2] *
                              static_cast<double>(spec.format->texel_bytes()));
  resource.image = spec;
  resource.layout = resource.final_layout = texel_layout(*spec.format);
  resource.size_bytes = spec.size_bytes();
}

}  // namespace

void size_resource(Resource& resource, const Views& views, const Params& params) {
  Bindings all = views.bindings;
  all.insert(all.end(), views.ported.begin(), views.ported.end());
  (resource.declared.is_image ? size_image : size_buffer)(resource, views, all, params);
  if (const auto& below = resource.declared.below)
    resource.random_bound = evaluate_count(*below, params, "below", 1, std::size_t{1} << 32U);
  if (!resource.declared.init.empty())
    read_contents(resource.declared.init, resource, resource.layout);
  if (!resource.declared.expect.empty())
    read_contents(resource.declared.expect, resource, resource.final_layout);
}

void require_host_memory(const std::vector<Resource>& resources) {
  double total = 0;
  for (const Resource& resource : resources)
    require_bytes(resource.declared, total += static_cast<double>(resource.size_bytes));
}

}  // namespace cc
