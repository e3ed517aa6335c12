#include "harness/data/contents.hpp"

#include <cmath>
#include <cstring>
#include <utility>

#include "harness/data/data_file.hpp"
#include "harness/data/formula.hpp"
#include "harness/data/image_files.hpp"
#include "harness/data/literals.hpp"
#include "harness/pictures/texels.hpp"
#include "support/error.hpp"
#include "support/os/zeroed_bytes.hpp"
#include "support/parallel.hpp"
#include "support/text.hpp"

namespace cc {
namespace {

/// Floats are in [0, 1) and exact in their type; integers are below `bound`, so they can index.
std::uint64_t random_bits(std::uint64_t random, Scalar scalar, std::uint64_t bound) {
  if (scalar == float32)
    return std::bit_cast<std::uint32_t>(static_cast<float>(random >> 40U) * 0x1p-24F);
  if (scalar.is_integer())
    return (random >> 32U) *
               std::min(bound,
                        std::uint64_t{1} << std::min(
                            32, scalar.bits - (scalar.kind == Scalar::Kind::sint ? 1 : 0))) >>
           32U;
  const int digits = scalar.bits == 64
                         ? 53
                         : std::max(scalar.bits - 5, 8 * static_cast<int>(scalar.is_normalised()));
  return encode(std::ldexp(static_cast<double>(random >> (64 - digits)), -digits), scalar);
}

/// Whether the block is an array of 32-bit values of one type, in order and without padding.
bool is_array_of_words(const Cells& cells) {
  if (!cells.head.empty() || cells.element.empty()) return false;
  std::size_t offset = 0;
  for (const Cell& cell : cells.element) {
    if (cell.offset != offset || cell.scalar != cells.element.front().scalar) return false;
    offset += 4;
  }
  return offset == cells.stride && cells.element.front().scalar.bits == 32;
}

/// Sets each scalar to `value(its number, its type)`.
template <typename Value>
void fill(Bytes& bytes, const Cells& cells, const Value& value) {
  // A run makes gigabytes of such arrays, so they have a loop that looks nothing up.
  if (is_array_of_words(cells)) {
    parallel_for(cells.elements * cells.element.size(), 1U << 18U,
                 [&](std::size_t begin, std::size_t end) {
                   const Scalar scalar = cells.element.front().scalar;
                   const ByteSpan words = bytes;
                   for (std::size_t i = begin; i < end; ++i) {
                     const auto word = static_cast<std::uint32_t>(value(i, scalar));
                     std::memcpy(&words[4 * i], &word, 4);
                   }
                 });
    return;
  }
  for (std::size_t i = 0; i < cells.head.size(); ++i)
    store_bits(&bytes[cells.head[i].offset], cells.head[i].scalar, value(i, cells.head[i].scalar));
  parallel_for(cells.elements, 1U << 16U, [&](std::size_t begin, std::size_t end) {
    std::size_t number = cells.head.size() + (begin * cells.element.size());
    for (std::size_t element = begin; element < end; ++element) {
      for (const Cell& cell : cells.element)
        store_bits(&bytes[cell.offset + (element * cells.stride)], cell.scalar,
                   value(number++, cell.scalar));
    }
  });
}

void generate(const Resource& resource, Bytes& bytes) {
  parallel_for(bytes.size(), 1U << 22U, [&](std::size_t begin, std::size_t end) {
    std::memset(&bytes[begin], 0, end - begin);
  });
  const Cells cells = cells_of(resource.layout, bytes.size());
  if (resource.declared.fill == Fill::iota) {
    fill(bytes, cells, [](std::size_t number, Scalar scalar) {
      return scalar.is_normalised() || scalar.is_integer()
                 ? number
                 : encode(static_cast<double>(number), scalar);
    });
  } else if (resource.declared.fill == Fill::poison) {
    fill(bytes, cells,
         [](std::size_t, Scalar scalar) { return poison_bits >> (64U - scalar.bits); });
  } else if (resource.declared.fill == Fill::undefined && !resource.is_recorded) {
    // As a float it is small and valid in every format, so that leftovers compare equal.
    std::ranges::fill(bytes, std::byte{0x3A});
  } else if (resource.declared.fill == Fill::random) {
    const std::uint64_t seed = std::stoull(stable_hash(resource.name), nullptr, 16);
    const std::uint64_t bound = resource.random_bound.value_or(std::max<std::size_t>(
        resource.image && resource.image->format->is_compressed() ? 256 : cells.elements, 2));
    fill(bytes, cells, [&](std::size_t number, Scalar scalar) {
      return random_bits(scramble(seed + number), scalar, bound);
    });
  }
}

Bytes given(const Resource& resource, const Data& data, const char* key, const Layout& layout) {
  const std::string subject =
      fmt::format("{}: the {} of '{}'", resource.declared.where, key, resource.name);
  if (!data.values.empty()) {
    const std::size_t size = resource.image ? resource.image->level_bytes(0) : resource.size_bytes;
    const std::vector<double> values = numbers_of(data);
    if (resource.image && resource.image->format->is_depth() &&
        (std::ranges::min(values) < 0 || std::ranges::max(values) > 1))
      throw InputError("{} must be depths from 0 to 1", subject);
    return literal_bytes(layout, size, {.count = size}, values, subject);
  }
  if (!resource.image) return read_contents(data.files.front(), resource, layout).copy();
  try {
    return read_levels(data.files, *resource.image);
  } catch (const InputError& error) {
    throw InputError("{}: {}", subject, error.what());
  }
}

/// Makes the levels that start at or after `given_bytes`.
void complete_levels(const ImageSpec& image, std::size_t given_bytes, Bytes& bytes) {
  bytes.resize(image.size_bytes());
  std::size_t first = 1;
  while (image.level_offset(first) < given_bytes) ++first;
  if (!image.format->is_compressed()) box_filter_levels(image, first, bytes);
}

}  // namespace

Bytes given_initial(const Resource& resource) {
  return given(resource, resource.declared.init, "init", resource.layout);
}

Bytes given_expected(const Resource& resource) {
  return given(resource, resource.declared.expect, "expect", resource.final_layout);
}

void write_contents(const Path& folder, const Resource& resource, ByteView contents) {
  if (resource.image) {
    write_levels(folder, resource.name, *resource.image, contents);
    return;
  }
  auto scalar = sole_type(resource.final_layout);
  if (!scalar || contents.size() % scalar->size_bytes() != 0)
    scalar = Scalar{.kind = Scalar::Kind::uint, .bits = 8};
  write_npy(folder / (resource.name + ".npy"), type_code(*scalar),
            {contents.size() / scalar->size_bytes()}, contents);
}

void Contents::resize(Bytes& bytes, std::size_t size) {
  // A small resource must not hold on to a large block.
  const auto fitting = spare_.lower_bound(size);
  if (fitting != spare_.end() && fitting->first / 16 <= size) {
    bytes = std::move(spare_.extract(fitting).mapped());
    bytes.resize(size);
    return;
  }
  spare_.erase(spare_.begin(), fitting);
  bytes = zeroed_bytes(size);
}

Contents::Recipe& Contents::recipe_for(const Resource& resource) {
  const Declaration& declared = resource.declared;
  Recipe::Key key = {resource.size_bytes,    resource.image ? resource.image->size : Size3{},
                     declared.fill,          declared.init,
                     resource.random_bound,  declared.formula,
                     resource.formula_params};
  Recipe& recipe = recipes_[resource.name];
  if (recipe.key != key || !std::ranges::includes(resource.make_params, recipe.params))
    recipe = {.key = std::move(key), .edition = ++editions_};
  return recipe;
}

std::uint64_t Contents::edition(const Resource& resource) {
  return resource.original ? edition(*resource.original) : recipe_for(resource).edition;
}

void Contents::recycle() {
  recipes_.clear();
  for (auto* used : {&made_, &scratch_}) {
    for (auto& [name, bytes] : std::exchange(*used, {}))
      spare_.emplace(bytes.capacity(), std::move(bytes));
  }
}

Bytes& Contents::scratch(const Resource& resource) {
  Bytes& bytes = scratch_[resource.name];
  if (resource.declared.fill == Fill::poison && bytes.empty()) bytes.swap(made_[resource.name]);
  if (bytes.size() != resource.size_bytes) resize(bytes, resource.size_bytes);
  return bytes;
}

const Bytes& Contents::initial(const Resource& resource) {
  if (resource.original) return initial(*resource.original);
  Bytes& bytes = made_[resource.name];
  Recipe& recipe = recipe_for(resource);
  if (recipe.is_made && bytes.size() == resource.size_bytes) return bytes;
  if (resource.make) {
    // It may throw, and must leave nothing half made for the next case.
    Bytes made = zeroed_bytes(resource.size_bytes);
    recipe.params = resource.make(made);
    bytes = std::move(made);
  } else if (!resource.declared.init.empty()) {
    bytes = given_initial(resource);
    if (resource.image) complete_levels(*resource.image, bytes.size(), bytes);
  } else {
    if (resource.declared.fill == Fill::poison && bytes.empty())
      bytes.swap(scratch_[resource.name]);
    if (bytes.size() != resource.size_bytes) resize(bytes, resource.size_bytes);
    generate(resource, bytes);
    apply_formula(resource, bytes);
    const Fill fill = resource.declared.fill;
    if (resource.image &&
        (fill == Fill::iota || fill == Fill::random || !resource.declared.formula.empty()))
      complete_levels(*resource.image, 0, bytes);
  }
  recipe.is_made = true;
  return bytes;
}

}  // namespace cc
