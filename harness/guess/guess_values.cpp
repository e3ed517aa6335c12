#include "harness/guess/guess_values.hpp"

#include <fmt/format.h>

#include <regex>

#include "support/text.hpp"

namespace cc {
namespace {

std::string power(const std::string& base, std::size_t exponent) {
  return exponent == 1 ? base : fmt::format("{}^{}", base, exponent);
}

std::size_t most_elements(const Interface& interface, const InputRoles& roles) {
  std::size_t widest = 16;
  for (const Binding& binding : interface.bindings)
    widest = std::max(widest, binding.layout.tail.stride);
  // Where each thread loops over as many things as there are threads, the work is their square.
  const bool squares = std::ranges::any_of(roles.uniforms, [](const auto& uniform) {
    return uniform.second.bounds_loop &&
           (uniform.second.bounded_axis || uniform.second.bounds_count);
  });
  // No buffer should pass 64 MiB.
  return std::clamp<std::size_t>((std::size_t{1} << 26U) / widest, 1,
                                 squares || roles.grid_dimensions == 0 ? 1U << 14U : 1U << 20U);
}

std::size_t line_length(const Interface& interface, std::size_t elements) {
  std::size_t n = std::bit_floor(elements);
  const bool any_unsized = std::ranges::any_of(interface.bindings, [](const Binding& binding) {
    return binding.used && (binding.is_image() || binding.layout.is_unsized());
  });
  for (const Binding& binding : interface.bindings) {
    if (binding.used && binding.is_image() && binding.shape.coordinates() == 1)
      n = std::min<std::size_t>(n, 4096);
    // A fixed array that threads index must not be overrun.
    if (!any_unsized && binding.is_buffer() && binding.writes && binding.layout.tail.count != 0)
      n = std::min(n, binding.layout.tail.count);
  }
  return n;
}

bool is_named(const Field& field, const char* pattern) {
  return std::regex_search(lower_case(plain_name(field)), std::regex(pattern));
}

/// The size of one texel, where the picture's is 1.
bool is_texel_size(const Field& field) {
  return !field.scalar.is_integer() && field.rows.count == 2 &&
         is_named(field, "texel|pixel_?size|inv|rcp");
}

Expr guess_by_name(const Field& field, std::size_t component, const Grid& grid, bool may_be_large) {
  const auto named = [&](const char* pattern) { return is_named(field, pattern); };
  const bool whole = field.scalar.is_integer();
  const bool large = may_be_large && field.scalar.bits >= 32;
  if (!field.arrays.empty()) return literal(whole ? "1" : "0.5");
  if (named("texel|inv|rcp")) return whole ? literal("1") : Expr{.text = "1 / " + grid.size.param};
  // The two ends of a range must differ, or the shader divides by zero.
  if (!whole && field.rows.count > 1 && named("near.*far|min.*max|range"))
    return literal(format_number(0.25 * static_cast<double>(component + 1), true));
  if (!whole && field.rows.count == 1) {
    if (named("(^|[^i])near")) return literal("0.1");
    if (named("far")) return literal("10.0");
    if (named("(^|[_.]|^u)min|min$")) return literal("0.25");
    if (named("(^|[_.]|^u)max|max$")) return literal("0.75");
    if (named("exponent|bias|threshold|factor")) return literal("0.5");
  }
  // On a line of threads, a real such as `floor_height` is a quantity and not a side.
  const bool has_sides = field.rows.count > 1 || grid.rank > 1;
  if (large && (((whole || has_sides) &&
                 named("width|height|depth|resolution|dim|side|rows|cols|columns|stride|pitch")) ||
                (whole && named("^(u_?)?[whmk]$")) || named("^(u_?)?n[xyz]$") ||
                named(has_sides ? "size|extent|^n$" : "^n$")))
    return {.text = grid.size.param};
  if (!whole) return literal(named("^(u_?)?dt$|delta|step") ? "0.01" : "0.5");
  if (named("iter|step|sample|bounce|octave|radius|light|bin")) return literal("4");
  if (large && named("count|num|size|len|total|elements")) return {.text = grid.count};
  return literal(named("offset|base|first|start|level|lod") ? "0" : "1");
}

Expr guess_scalar(const Field& field, std::size_t component, const UniformRole& role,
                  const Grid& grid, const InputRoles& roles) {
  const bool whole = field.scalar.is_integer();
  // It bounds the grid by its reciprocal, if at all.
  if (is_texel_size(field)) return {.text = "1 / " + grid.size.param};
  if (field.scalar.bits >= 32 && !role.is_margin) {
    if (role.is_pitch) return {.text = grid.size.param};
    if (role.bounded_axis && *role.bounded_axis < grid.threads.size())
      return {.text = grid.threads[*role.bounded_axis]};
    if (role.bounds_count) return {.text = grid.count};
  }
  if (whole && role.bounds_loop)
    return literal(std::to_string(std::min<std::size_t>(4, roles.shortest_array.value_or(4))));
  if (whole && role.is_index) return literal("0");
  return guess_by_name(field, component, grid,
                       !role.bounds_loop && !role.is_margin && !role.is_index);
}

}  // namespace

Grid guess_grid(const Interface& interface, const InputRoles& roles) {
  const std::size_t dimensions = roles.grid_dimensions;
  Grid grid{.rank = std::max<std::size_t>(dimensions, 1)};
  // An image that is written gives the data its shape; one that is read may be only a table.
  for (const Binding& binding : interface.bindings) {
    if (binding.is_image() && binding.writes)
      grid.rank = std::max(grid.rank, binding.shape.coordinates());
  }
  // A workgroup may have sides along which the grid has no others.
  std::size_t spare = 1;
  for (std::size_t axis = grid.rank; axis < interface.local_size.size(); ++axis)
    spare *= interface.local_size.at(axis);
  const std::size_t elements = std::max<std::size_t>(most_elements(interface, roles) / spare, 1);
  const double group_side = std::ranges::max(interface.local_size);
  if (grid.rank == 1) {
    grid.size = {.param = "n", .first = std::max(group_side, 256.0), .factor = 4};
    grid.value = line_length(interface, elements);
  } else {
    grid.size = {.param = "side", .first = std::max(group_side, 16.0), .factor = 2};
    grid.value = grid.rank == 2 ? 1024 : 64;
    while (grid.value * grid.value * (grid.rank == 2 ? 1 : grid.value) > elements) grid.value /= 2;
  }
  grid.count = power(grid.size.param, grid.rank);
  grid.threads.assign(dimensions, dimensions == 1 ? grid.count : grid.size.param);
  for (const Binding& binding : interface.bindings) {
    if (dimensions == 3 && binding.writes && binding.shape.kind == Shape::Kind::cube)
      grid.threads[2] = std::to_string(6 * (binding.shape.layered ? guessed_cubes : 1));
  }
  if (spare > 1) grid.count += fmt::format(" * {}", spare);
  return grid;
}

std::vector<Expr> guess_uniform(const Binding& block, const Field& field, const Grid& grid,
                                const InputRoles& roles) {
  std::vector<Expr> values;
  for (const std::size_t offset : scalar_offsets(field)) {
    const std::size_t i = values.size();
    const auto role = roles.uniforms.find({block.slot, offset});
    if (field.columns.count > 1) {
      values.push_back(
          literal(i % field.rows.count == i / field.rows.count % field.columns.count ? "1" : "0"));
    } else if (role == roles.uniforms.end() && i >= field.rows.count) {
      // An array that a variable indexes is known by its first element.
      values.push_back(values[i - field.rows.count]);
    } else {
      values.push_back(guess_scalar(field, i % field.rows.count,
                                    role == roles.uniforms.end() ? UniformRole{} : role->second,
                                    grid, roles));
    }
  }
  return values;
}

}  // namespace cc
