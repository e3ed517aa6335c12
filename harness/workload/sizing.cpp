#include "harness/workload/sizing.hpp"

#include <algorithm>
#include <cmath>

#include "harness/workload/contents.hpp"
#include "harness/workload/data_file.hpp"
#include "support/error.hpp"
#include "support/platform.hpp"
#include "support/text.hpp"

namespace cc {
namespace {

using Bindings = std::vector<const Binding*>;

bool has_ranges(const Views& views) {
  return std::ranges::any_of(views.ranges,
                             [](const RangeView& view) { return view.offset != 0 || view.size; });
}

/// The ranges' blocks, each at its place, the written ones first where they overlap. What none
/// covers is words.
Layout layout_of_ranges(const Views& views, std::size_t size_bytes) {
  std::vector<RangeView> ranges(views.ranges.begin(), views.ranges.end());
  std::ranges::stable_sort(ranges, {}, [](const RangeView& view) {
    return std::tuple(!view.binding->writes, view.offset, view.binding->name());
  });
  Layout layout{.head_bytes = size_bytes};
  std::set<Range> taken = {{.first = size_bytes}};
  for (const auto& [binding, offset, size] : ranges) {
    const Layout& block = binding->layout;
    if (offset + std::max(block.fixed_bytes(), size.value_or(0)) > size_bytes ||
        size.value_or(size_bytes) < block.fixed_bytes())
      continue;
    const std::size_t elements =
        block.is_unsized()
            ? (size.value_or(size_bytes - offset) - block.head_bytes) / block.tail.stride
            : block.tail.count;
    const Range range{.first = offset, .count = block.size_bytes(elements)};
    if (std::ranges::any_of(taken, [&](const Range& other) { return other.overlaps(range); }))
      continue;
    taken.insert(range);
    for (Field field : block.fields) {
      if (block.in_tail(field) && elements == 0) continue;
      if (block.in_tail(field)) field.arrays.front().count = elements;
      field.name = fmt::format("(from byte {}) {}", offset, field.name);
      field.offset += offset;
      layout.fields.push_back(field);
    }
  }
  for (std::size_t end = 0; const Range& range : taken) {
    if (range.first >= end + 4)
      layout.fields.push_back({.name = fmt::format("(from byte {}) word[]", end),
                               .scalar = uint32,
                               .offset = end,
                               .arrays = {{.count = (range.first - end) / 4, .stride = 4}}});
    end = round_up(range.end(), 4);
  }
  return layout;
}

Layout choose_layout(const Bindings& bindings, bool ranged) {
  const auto is_unsized = [](const Binding* binding) { return binding->layout.is_unsized(); };
  if (bindings.empty() || (ranged && std::ranges::none_of(bindings, is_unsized)))
    return array_of(uint32);
  const auto unsized = std::ranges::find_if(bindings, is_unsized);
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
  const Data& data = declared.init.empty() ? declared.expect : declared.init;
  if (!data.values.empty()) {
    const Cells cells = cells_of(layout, layout.head_bytes);
    return divide_up(std::max(data.values.size(), cells.head.size() + 1) - cells.head.size(),
                     cells.element.size());
  }
  if (data.empty() && views.indirect && views.bindings.empty()) return 3;
  if (data.empty())
    throw InputError("{}: '{}' has an unsized array, so it needs a count or an init file",
                     declared.where, resource.name);
  return count_elements(data.files.front(), resource);
}

void size_buffer(Resource& resource, const Views& views, const Params& params) {
  Bindings all = views.bindings;
  all.insert(all.end(), views.ported.begin(), views.ported.end());
  const Declaration& declared = resource.declared;
  resource.layout = choose_layout(views.bindings.empty() ? all : views.bindings, has_ranges(views));
  if (views.copied_layout && all.empty()) {
    // A count is of words unless the other end has an array to count.
    const bool counts = views.copied_layout->is_unsized() || !declared.count;
    resource.layout =
        counts ? *views.copied_layout : array_of(sole_type(*views.copied_layout).value_or(uint32));
  }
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
  if (has_ranges(views)) {
    const auto type = sole_type(resource.layout);
    const bool alike = std::ranges::all_of(all, [&](const Binding* binding) {
      return std::ranges::all_of(binding->layout.fields,
                                 [&](const Field& field) { return field.scalar == type; });
    });
    if (!alike) resource.layout = layout_of_ranges(views, resource.size_bytes);
    resource.final_layout = resource.layout;
  }
  if (declared.on_host && (!views.copied || !all.empty() || views.indirect))
    throw InputError("{}: '{}' is on the host, where only a copy pass can use it", declared.where,
                     resource.name);
}

void size_image(Resource& resource, const Views& views, const Params& params) {
  const ImageSpec spec = image_spec_for(resource.declared, views, params);
  if (views.indirect && spec.shape.kind != Shape::Kind::buffer)
    throw InputError("{}: '{}' is an image, which cannot hold group counts",
                     resource.declared.where, resource.name);
  resource.image = spec;
  resource.layout = resource.final_layout = texel_layout(*spec.format);
  resource.size_bytes = spec.size_bytes();
}

void require_data(const Resource& resource) {
  const Declaration& declared = resource.declared;
  if (!declared.expect.empty()) given_expected(resource);
  if (declared.init.empty()) return;
  if (given_initial(resource).size() < resource.size_bytes && resource.image &&
      resource.image->format->is_compressed())
    throw InputError("{}: the init of '{}' must give all of its {} levels, since it is compressed",
                     declared.where, resource.name, resource.image->levels);
}

}  // namespace

void require_bytes(const Declaration& declared, double bytes) {
  // The host keeps the initial contents and a result.
  const double limit = static_cast<double>(host_memory_bytes()) / 2;
  if (bytes <= limit) return;
  throw InputError(
      "{}: with '{}' the workload needs {}, and the limit is {}, half of this host's memory",
      declared.where, declared.name, format_bytes(bytes), format_bytes(limit));
}

void size_resource(Resource& resource, const Views& views, const Params& params) {
  for (Data* data : {&resource.declared.init, &resource.declared.expect}) {
    for (Expr& value : data->values) value = literal(format_number(evaluate(value, params)));
  }
  (resource.declared.is_image ? size_image : size_buffer)(resource, views, params);
  if (const auto& below = resource.declared.below)
    resource.random_bound = evaluate_count(*below, params, "below", 1, std::size_t{1} << 32U);
  require_data(resource);
}

void require_host_memory(const std::vector<Resource>& resources) {
  double total = 0;
  for (const Resource& resource : resources)
    require_bytes(resource.declared, total += static_cast<double>(resource.size_bytes));
}

}  // namespace cc
