#include "harness/workload/guess.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "harness/workload/guess_values.hpp"
#include "support/text.hpp"

namespace cc {
namespace {

std::string brief(const std::vector<Expr>& values) {
  std::vector<std::string> texts;
  std::ranges::transform(values, std::back_inserter(texts), &Expr::text);
  const std::string text =
      texts.size() == 1 ? texts.front() : fmt::format("[{}]", fmt::join(texts, ", "));
  return text.size() > 60 ? text.substr(0, 56) + " ..." : text;
}

class Guesser {
public:
  explicit Guesser(const Shader& shader)
      : interface_(shader.interface),
        roles_(find_input_roles(shader)),
        grid_(guess_grid(interface_, roles_)) {
    const Interface& interface = interface_;
    appends_ = std::ranges::any_of(interface.bindings, &Binding::order_matters);
    assumptions_ = {fmt::format("{} = {}", grid_.size.param, grid_.value),
                    grid_.threads.empty()
                        ? "one group, since the shader does not tell groups apart"
                        : fmt::format("{} threads", fmt::join(grid_.threads, " x "))};
    for (const Binding& binding : interface.bindings) {
      if (binding.used) binding.holds_uniforms() ? add_uniforms(binding) : add_resource(binding);
    }
  }

  Guess finish(const Path& spelling) {
    pass_.shader = {spelling};
    for (const std::string& threads : grid_.threads) pass_.extent.push_back({.text = threads});
    pass_.extent_in_groups = grid_.threads.empty();
    if (pass_.extent_in_groups) pass_.extent = {literal("1")};
    const Workload workload{
        .name = spelling.stem().string(),
        .params = {{.name = grid_.size.param, .values = {literal(std::to_string(grid_.value))}}},
        .resources = resources_,
        .passes = {pass_},
        .robust = true};
    remarks_["robust"] = "Drops accesses outside a buffer. Remove it once the sizes are right.";
    remarks_["params"] = "--set overrides these.";
    return {
        .text = fmt::format(
            "# Guessed from how the shader uses its inputs. Paths are relative to this file.\n{0}\n"
            "# With the work of one iteration, rows also give GFLOPS, GB/s and the share of "
            "the peak.\n"
            "# [cost]\n# flops = \"2 * {1}\"\n# bytes = \"8 * {1}\"\n",
            write_workload(workload, remarks_), grid_.count),
        .assumptions = assumptions_,
        .growth = grid_.size};
  }

private:
  std::string side_of(const Binding& image) const {
    return image.shape.coordinates() > grid_.rank ? "32" : grid_.size.param;
  }

  /// Integers that end a loop stay small, and those that index stay in range.
  void limit_integers(const Binding& binding, Declaration& declared) const {
    const bool has_integers =
        binding.is_image() ? binding.texel.is_integer()
                           : std::ranges::any_of(binding.layout.fields, [](const Field& field) {
                               return field.scalar.is_integer();
                             });
    if (declared.fill != Fill::random || !has_integers) return;
    std::vector<std::string> limits;
    if (roles_.loop_data.contains(binding.slot)) limits.emplace_back("8");
    if (roles_.indexed_length.contains(binding.slot))
      limits.push_back(std::to_string(roles_.indexed_length.at(binding.slot)));
    bool scatters = false;
    for (const Binding& target : interface_.bindings) {
      const auto indexed = roles_.indexed_resources.find(binding.slot);
      if (indexed == roles_.indexed_resources.end() || !indexed->second.contains(target.slot))
        continue;
      scatters = scatters || (target.writes && !target.atomics);
      if (target.is_image() || !binding.layout.is_unsized())
        add_once(limits, target.is_image() ? side_of(target) : grid_.count);
    }
    // Two threads with one index would race.
    if (scatters && limits.empty() && binding.layout.tail.stride == 4) declared.fill = Fill::iota;
    if (!limits.empty())
      declared.below = {.text = limits.size() == 1
                                    ? limits.front()
                                    : fmt::format("min({})", fmt::join(limits, ", "))};
  }

  void add_resource(const Binding& binding) {
    Declaration declared{.name = binding.name(),
                         .is_image = binding.is_image(),
                         .fill = binding.reads && !binding.atomics ? Fill::random : Fill::zero,
                         .reset = binding.order_matters};
    const std::string path = (binding.is_image() ? "images." : "buffers.") + binding.name();
    std::string summary = "its declared size";
    if (binding.is_image()) {
      const std::size_t dimensions = binding.shape.coordinates();
      const std::string side = side_of(binding);
      declared.size.assign(dimensions, {.text = side});
      summary = fmt::format("{}^{} texels", side, dimensions);
      if (binding.kind == Binding::Kind::sampler) summary += ", nearest filter";
    } else if (binding.layout.is_unsized()) {
      declared.count = {.text = grid_.count};
      summary = grid_.count + " elements";
    }
    remarks_[path + ".init"] = R"("zero", "iota", "random" or a file)";
    limit_integers(binding, declared);
    summary += ", " + name_of(declared.fill);
    if (declared.below) summary += " with integers below " + declared.below->text;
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
      pass_.uniforms[name] = guess_uniform(binding, field, grid_, roles_);
      remarks_["pass.uniforms." + name] = type_name(field);
      assumptions_.push_back(fmt::format("{} = {}", name, brief(pass_.uniforms[name])));
    }
  }

  const Interface& interface_;
  InputRoles roles_;
  Grid grid_;
  bool appends_ = false;
  std::vector<Declaration> resources_;
  Pass pass_;
  Remarks remarks_;
  std::vector<std::string> assumptions_;
};

}  // namespace

Guess guess_workload(const Shader& shader, const Path& spelling) {
  return Guesser(shader).finish(spelling);
}

}  // namespace cc
