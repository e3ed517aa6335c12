#include "harness/workload/guess.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <regex>

#include "harness/workload/workload.hpp"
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
      dimensions = std::max(dimensions, binding.shape.coordinates());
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

Expr guess_scalar(const Field& field, const Grid& grid) {
  const auto named = [name = lower_case(plain_name(field))](const char* pattern) {
    return std::regex_search(name, std::regex(pattern));
  };
  const bool vector = field.rows.count > 1;
  if (!field.arrays.empty()) return literal(field.scalar.is_integer() ? "1" : "0.5");
  if (named("texel|inv|rcp"))
    return field.scalar.is_integer() ? literal("1") : Expr{.text = "1 / " + grid.param};
  if (field.scalar.bits >= 32 && (named("width|height|depth|resolution|dim|side|rows|cols|columns|"
                                        "stride|pitch|^(u_?)?n[xyz]$") ||
                                  (field.scalar.is_integer() && named("^(u_?)?[whmk]$")) ||
                                  named(vector || grid.dimensions > 1 ? "size|extent|^n$" : "^n$")))
    return {.text = grid.param};
  if (!field.scalar.is_integer()) return literal(named("^(u_?)?dt$|delta|step") ? "0.01" : "0.5");
  if (named("iter|step|sample|bounce|octave|radius|light|bin")) return literal("4");
  if (field.scalar.bits >= 32 && named("count|num|size|len|total|elements"))
    return {.text = grid.count};
  return literal(named("offset|base|first|start|level|lod") ? "0" : "1");
}

std::vector<Expr> guess_uniform(const Field& field, const Grid& grid) {
  std::vector<Expr> values(scalar_offsets(field).size(), guess_scalar(field, grid));
  for (std::size_t i = 0; i < values.size() && field.columns.count > 1; ++i)
    values[i] =
        literal(i % field.rows.count == i / field.rows.count % field.columns.count ? "1" : "0");
  return values;
}

std::string brief(const std::vector<Expr>& values) {
  std::vector<std::string> texts;
  std::ranges::transform(values, std::back_inserter(texts), &Expr::text);
  const std::string text =
      texts.size() == 1 ? texts.front() : fmt::format("[{}]", fmt::join(texts, ", "));
  return text.size() > 60 ? text.substr(0, 56) + " ..." : text;
}

class Guesser {
public:
  explicit Guesser(const Interface& interface) : grid_(choose_grid(interface)) {
    appends_ = std::ranges::any_of(interface.bindings, &Binding::order_matters);
    assumptions_ = {fmt::format("{} = {}", grid_.param, grid_.value), grid_.count + " threads"};
    for (const Binding& binding : interface.bindings) {
      if (binding.used) binding.holds_uniforms() ? add_uniforms(binding) : add_resource(binding);
    }
  }

  Guess finish(const Path& spelling) {
    pass_.shader = {spelling};
    pass_.extent.assign(grid_.dimensions, {.text = grid_.param});
    const Workload workload{
        .name = spelling.stem().string(),
        .params = {{.name = grid_.param, .values = {literal(std::to_string(grid_.value))}}},
        .resources = resources_,
        .passes = {pass_},
        .robust = true};
    remarks_["robust"] = "Drops accesses outside a buffer. Remove it once the sizes are right.";
    remarks_["params"] = "--set overrides these.";
    return {.text = fmt::format(
                "# Guessed from the shader's declarations. Paths are relative to this file.\n{0}\n"
                "# With the work of one iteration, rows also give GFLOPS, GB/s and the share of "
                "the peak.\n"
                "# [cost]\n# flops = \"2 * {1}\"\n# bytes = \"8 * {1}\"\n",
                write_workload(workload, remarks_), grid_.count),
            .assumptions = assumptions_};
  }

private:
  void add_resource(const Binding& binding) {
    Declaration declared{.name = binding.name(),
                         .is_image = binding.is_image(),
                         .fill = binding.reads && !binding.atomics ? Fill::random : Fill::zero,
                         .reset = binding.order_matters};
    const std::string path = (binding.is_image() ? "images." : "buffers.") + binding.name();
    std::string summary = "its declared size";
    if (binding.is_image()) {
      const std::size_t dimensions = binding.shape.coordinates();
      const std::string side = dimensions > grid_.dimensions ? "32" : grid_.param;
      declared.size.assign(dimensions, {.text = side});
      summary = fmt::format("{}^{} texels", side, dimensions);
      if (binding.kind == Binding::Kind::sampler) summary += ", nearest filter";
    } else if (binding.layout.is_unsized()) {
      declared.count = {.text = grid_.count};
      summary = grid_.count + " elements";
    }
    remarks_[path + ".init"] = R"("zero", "iota", "random" or a file)";
    summary += ", " + name_of(declared.fill);
    if (declared.reset) remarks_[path + ".reset"] = "Restored before every iteration.";
    const bool holds_counter =
        binding.order_matters && binding.layout.head_bytes != 0 && binding.layout.is_unsized();
    if (holds_counter ||
        (appends_ && binding.writes && !binding.reads && !binding.atomics && binding.is_buffer())) {
      declared.check.unordered = true;
      remarks_[path + ".check"] = "An atomic operation may decide where each element goes.";
      summary += ", compared in any order";
    }
    resources_.push_back(declared);
    assumptions_.push_back(fmt::format("{}: {}", binding.name(), summary));
  }

  void add_uniforms(const Binding& binding) {
    for (std::size_t i = 0; i < binding.layout.fields.size(); ++i) {
      const Field& field = binding.layout.fields[i];
      if (!binding.used_fields[i] || std::ranges::count(binding.initialised, field.name) != 0)
        continue;
      const std::string name =
          (binding.kind == Binding::Kind::loose_uniforms ? "" : binding.name() + ".") +
          plain_name(field);
      pass_.uniforms[name] = guess_uniform(field, grid_);
      remarks_["pass.uniforms." + name] = type_name(field);
      assumptions_.push_back(fmt::format("{} = {}", name, brief(pass_.uniforms[name])));
    }
  }

  Grid grid_;
  bool appends_ = false;
  std::vector<Declaration> resources_;
  Pass pass_;
  Remarks remarks_;
  std::vector<std::string> assumptions_;
};

}  // namespace

Guess guess_workload(const Shader& shader, const Path& spelling) {
  return Guesser(shader.interface).finish(spelling);
}

}  // namespace cc
