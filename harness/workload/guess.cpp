#include "harness/workload/guess.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <regex>

#include "backends/shader/shader.hpp"
#include "harness/workload/toml.hpp"
#include "support/text.hpp"

namespace cc {
namespace {

/// The threads of the dispatch, in terms of one parameter.
struct Grid {
  std::size_t dimensions = 1;
  std::string param = "n";
  std::size_t value = 0;
  std::string count = "n";
};

Grid choose_grid(const Interface& interface) {
  std::size_t dimensions = 1;
  if (interface.local_size[1] > 1) dimensions = 2;
  if (interface.local_size[2] > 1) dimensions = 3;
  // An image that is written gives the grid its shape; one that is read may be only a table.
  const bool writes_image = std::ranges::any_of(interface.bindings, [](const Binding& binding) {
    return binding.is_image() && binding.writes;
  });
  std::size_t widest = 16;
  for (const Binding& binding : interface.bindings) {
    if (binding.used && binding.is_image() && binding.writes == writes_image)
      dimensions = std::max(dimensions, coordinate_count(binding.shape));
    widest = std::max(widest, binding.layout.tail.stride);
  }
  // No buffer should pass 64 MiB.
  const std::size_t elements =
      std::clamp<std::size_t>((std::size_t{1} << 26U) / widest, 1, 1U << 20U);
  if (dimensions == 1) {
    std::size_t n = std::bit_floor(elements);
    // A fixed array that threads index must not be overrun.
    const bool any_unsized = std::ranges::any_of(interface.bindings, [](const Binding& binding) {
      return binding.used && (binding.is_image() || binding.layout.is_unsized());
    });
    for (const Binding& binding : interface.bindings) {
      if (binding.used && binding.is_image()) n = std::min<std::size_t>(n, 4096);
      if (!any_unsized && binding.is_buffer() && binding.writes && binding.layout.tail.count != 0)
        n = std::min(n, binding.layout.tail.count);
    }
    return {.value = n};
  }
  std::size_t side = dimensions == 2 ? 1024 : 64;
  while (side * side * (dimensions == 2 ? 1 : side) > elements) side /= 2;
  return {.dimensions = dimensions,
          .param = "side",
          .value = side,
          .count = fmt::format("side^{}", dimensions)};
}

std::string key(const std::string& name) { return is_identifier(name) ? name : toml_string(name); }

std::string list_of(const std::string& value, std::size_t count) {
  return count == 1 ? value : fmt::format("[{}]", fmt::join(std::vector(count, value), ", "));
}

std::string guess_scalar(const Field& field, const Grid& grid) {
  const auto named = [name = lower_case(plain_name(field))](const char* pattern) {
    return std::regex_search(name, std::regex(pattern));
  };
  const bool vector = field.rows.count > 1;
  if (!field.arrays.empty()) return field.scalar.is_integer() ? "1" : "0.5";
  if (named("texel|inv|rcp"))
    return field.scalar.is_integer() ? "1" : toml_string("1 / " + grid.param);
  if (field.scalar.bits >= 32 && (named("width|height|depth|resolution|dim|side|rows|cols|columns|"
                                        "stride|pitch|^(u_?)?n[xyz]$") ||
                                  (field.scalar.is_integer() && named("^(u_?)?[whmk]$")) ||
                                  named(vector || grid.dimensions > 1 ? "size|extent|^n$" : "^n$")))
    return toml_string(grid.param);
  if (!field.scalar.is_integer()) return named("^(u_?)?dt$|delta|step") ? "0.01" : "0.5";
  if (named("iter|step|sample|bounce|octave|radius|light|bin")) return "4";
  if (field.scalar.bits >= 32 && named("count|num|size|len|total|elements"))
    return toml_string(grid.count);
  return named("offset|base|first|start|level|lod") ? "0" : "1";
}

std::string guess_uniform(const Field& field, const Grid& grid) {
  const std::size_t count = scalar_offsets(field).size();
  if (field.columns.count == 1) return list_of(guess_scalar(field, grid), count);
  std::vector<int> identity(count);
  for (std::size_t i = 0; i < count; ++i)
    identity[i] = i % field.rows.count == i / field.rows.count % field.columns.count ? 1 : 0;
  return fmt::format("[{}]", fmt::join(identity, ", "));
}

class Guesser {
public:
  explicit Guesser(const Interface& interface) : grid_(choose_grid(interface)) {
    appends_ = std::ranges::any_of(interface.bindings, &Binding::order_matters);
    guess_.assumptions = {fmt::format("{} = {}", grid_.param, grid_.value),
                          grid_.count + " threads"};
    for (const Binding& binding : interface.bindings) {
      if (binding.used) binding.holds_uniforms() ? add_uniforms(binding) : add_resource(binding);
    }
  }

  Guess finish(const std::string& name, const Path& spelling) {
    guess_.text = fmt::format(
        "# Guessed from the shader's declarations. Paths are relative to this file.\n"
        "name = {}\n"
        "robust = true  # Drops accesses outside a buffer. Remove it once the sizes are right.\n\n"
        "[params]  # --set overrides these.\n{} = {}\n{}\n"
        "[[pass]]\nshader = {}\nthreads = {}\n{}\n"
        "# With the work of one iteration, rows also give GFLOPS, GB/s and the share of the peak.\n"
        "# [cost]\n# flops = \"2 * {}\"\n# bytes = \"8 * {}\"\n",
        toml_string(name), grid_.param, grid_.value, resources_, toml_string(spelling.string()),
        list_of(toml_string(grid_.param), grid_.dimensions),
        uniforms_.empty() ? "" : "\n[pass.uniforms]\n" + uniforms_, grid_.count, grid_.count);
    return guess_;
  }

private:
  void add_resource(const Binding& binding) {
    const bool random = binding.reads && !binding.atomics;
    std::string keys;
    std::string summary = "its declared size";
    if (binding.is_image()) {
      const std::size_t dimensions = coordinate_count(binding.shape);
      const std::string side = dimensions > grid_.dimensions ? "32" : grid_.param;
      keys = fmt::format("size = {}\n", list_of(toml_string(side), dimensions));
      summary = fmt::format("{}^{} texels", side, dimensions);
      if (binding.kind == Binding::Kind::sampler) summary += ", nearest filter";
    } else if (binding.layout.is_unsized()) {
      keys = fmt::format("count = {}\n", toml_string(grid_.count));
      summary = grid_.count + " elements";
    }
    keys += fmt::format("init = \"{}\"  # \"zero\", \"iota\", \"random\" or a file\n",
                        random ? "random" : "zero");
    summary += random ? ", random" : ", zero";
    if (binding.order_matters) keys += "reset = true  # Restored before every iteration.\n";
    const bool holds_counter =
        binding.order_matters && binding.layout.head_bytes != 0 && binding.layout.is_unsized();
    if (holds_counter ||
        (appends_ && binding.writes && !binding.reads && !binding.atomics && binding.is_buffer())) {
      keys += "check = \"unordered\"  # An atomic operation may decide where each element goes.\n";
      summary += ", compared in any order";
    }
    resources_ += fmt::format("\n[{}.{}]\n{}", binding.is_image() ? "images" : "buffers",
                              key(binding.name()), keys);
    guess_.assumptions.push_back(fmt::format("{}: {}", binding.name(), summary));
  }

  void add_uniforms(const Binding& binding) {
    for (std::size_t i = 0; i < binding.layout.fields.size(); ++i) {
      const Field& field = binding.layout.fields[i];
      if (!binding.used_fields[i] || std::ranges::count(binding.initialised, field.name) != 0)
        continue;
      const std::string name =
          (binding.kind == Binding::Kind::loose_uniforms ? "" : binding.name() + ".") +
          plain_name(field);
      std::string value = guess_uniform(field, grid_);
      uniforms_ += fmt::format("{} = {}  # {}\n", key(name), value, type_name(field));
      std::erase(value, '"');
      guess_.assumptions.push_back(
          fmt::format("{} = {}", name, value.size() > 60 ? value.substr(0, 56) + " ..." : value));
    }
  }

  Grid grid_;
  bool appends_ = false;
  std::string resources_;
  std::string uniforms_;
  Guess guess_;
};

}  // namespace

Guess guess_workload(const Path& shader, const Path& spelling) {
  return Guesser(compile_shader({.files = {shader}}).interface)
      .finish(shader.stem().string(), spelling);
}

}  // namespace cc
