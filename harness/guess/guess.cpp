#include "harness/guess/guess.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <functional>

#include "harness/guess/guess_values.hpp"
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

/// The name of each binding's resource: the first of its names that another shader has too.
class ResourceNames {
public:
  explicit ResourceNames(const std::vector<LoneShader>& shaders) {
    for (const LoneShader& lone : shaders) {
      std::map<std::string, int> own;
      for (const Binding& binding : lone.shader->interface.bindings) {
        for (const std::string& name : std::set(binding.names.begin(), binding.names.end()))
          ++own[name];
      }
      for (const auto& [name, count] : own) (count == 1 ? unique_ : ambiguous_).insert(name);
    }
  }

  const std::string& of(const Binding& binding) const {
    if (binding.is_alias) return binding.resource_names().front();
    const auto shared = std::ranges::find_if(binding.names, [&](const std::string& name) {
      return unique_.count(name) > 1 && !ambiguous_.contains(name);
    });
    return shared == binding.names.end() ? binding.name() : *shared;
  }

private:
  std::multiset<std::string> unique_;
  std::multiset<std::string> ambiguous_;
};

/// Whether one resource can serve both.
bool may_share(const Binding& a, const Binding& b) {
  if (!a.is_image() || !b.is_image()) return a.is_image() == b.is_image();
  const bool both_faces = a.shape.dimensions == b.shape.dimensions && a.shape.has_layers() &&
                          b.shape.has_layers() && a.shape.kind == Shape::Kind::cube;
  return (a.shape == b.shape || (both_faces && b.shape.kind == Shape::Kind::plain)) &&
         a.texel == b.texel && (a.format == b.format || a.format == nullptr || b.format == nullptr);
}

/// What the guesses for all of the shaders add up to.
struct Draft {
  Workload workload{.robust = true};
  std::map<std::string, const Binding*> first_bindings;  ///< By resource.
  Remarks remarks;
  std::vector<std::string> assumptions;
};

/// Adds one shader's pass to the draft.
class Guesser {
public:
  Guesser(const Shader& shader, const ResourceNames& names, Draft& draft)
      : interface_(shader.interface),
        lacks_local_size_(shader.lacks_local_size),
        roles_(find_input_roles(shader)),
        grid_(guess_grid(interface_, roles_)),
        appends_(std::ranges::any_of(interface_.bindings, &Binding::order_matters)),
        names_(names),
        workload_(draft.workload),
        first_bindings_(draft.first_bindings),
        remarks_(draft.remarks),
        assumptions_(draft.assumptions) {}

  const Grid& grid() const { return grid_; }

  void add_pass(const Path& spelling, const ShaderOptions& options) {
    add_parameter();
    assumptions_.push_back(grid_.threads.empty()
                               ? "one workgroup, since the shader does not use its workgroup's ID"
                               : fmt::format("{} threads", fmt::join(grid_.threads, " x ")));
    std::ranges::for_each(interface_.size_constants, std::bind_front(&Guesser::size_group, this));
    if (lacks_local_size_) guess_local_size();
    // Of several views of one buffer, the one that it is named after decides its contents.
    const std::vector<Binding>& all = interface_.bindings;
    std::vector<std::reference_wrapper<const Binding>> bindings(all.begin(), all.end());
    std::ranges::stable_partition(bindings, [](const Binding& binding) {
      return binding.name() == binding.resource_names().front();
    });
    for (const Binding& binding : bindings) {
      if (!binding.used) continue;
      if (binding.kind == Binding::Kind::separate_sampler) {
        add_sampler(binding);
      } else {
        binding.holds_uniforms() ? add_uniforms(binding) : add_resource(binding);
      }
    }
    pass_.shader = {spelling};
    std::ranges::copy(options.links, std::back_inserter(pass_.shader));
    pass_.entry = options.entry;
    for (const auto& [name, text] : options.defines)
      pass_.defines[name] = {.value = {.text = text}, .is_text = true};
    for (const std::string& threads : grid_.threads) pass_.extent.push_back({.text = threads});
    pass_.extent_in_groups = grid_.threads.empty();
    if (pass_.extent_in_groups) pass_.extent = {literal("1")};
    workload_.passes.push_back(pass_);
  }

private:
  void add_parameter() {
    const auto known = std::ranges::find(workload_.params, grid_.size.param, &Param::name);
    const Expr value = literal(std::to_string(grid_.value));
    if (known == workload_.params.end()) {
      workload_.params.push_back({.name = grid_.size.param, .values = {value}});
      assumptions_.push_back(fmt::format("{} = {}", grid_.size.param, grid_.value));
    } else if (evaluate(value, {}) < evaluate(known->values.front(), {})) {
      known->values = {value};
    }
  }

  void guess_local_size() {
    if (grid_.threads.empty()) return;
    const bool is_line = grid_.threads.size() == 1;
    pass_.local_size =
        is_line ? std::vector{literal("64")} : std::vector{literal("8"), literal("8")};
    assumptions_.push_back(fmt::format("workgroups of {}, since the shader declares no size",
                                       is_line ? "64" : "8 x 8"));
  }

  /// A side that is left at 1 is one that the application sets.
  void size_group(const SizeConstant& constant) {
    std::uint32_t side = constant.largest_default;
    if (side == 1 && interface_.local_size == Size3{1, 1, 1} &&
        constant.axis < std::min<std::size_t>(grid_.threads.size(), 2)) {
      const bool gives_one_side =
          std::ranges::count(interface_.size_constants, constant.id, &SizeConstant::id) == 1;
      side = grid_.threads.size() == 1 && gives_one_side ? 64 : 8;
    }
    if (side == interface_.local_size.at(constant.axis)) return;
    pass_.constants[std::to_string(constant.id)] = literal(std::to_string(side));
    assumptions_.push_back(fmt::format("constant {} = {}, the workgroup's size along {}",
                                       constant.id, side,
                                       std::string_view("xyz").at(constant.axis)));
  }

  void add_sampler(const Binding& binding) {
    if (std::ranges::count(workload_.samplers, binding.name(), &NamedSampler::name) != 0) return;
    workload_.samplers.push_back({.name = binding.name()});
    remarks_["samplers." + binding.name() + ".filter"] = R"(or "linear")";
    assumptions_.push_back(binding.name() + ": nearest filter");
  }

  std::string side_of(const Binding& image) const {
    if (image.shape.kind == Shape::Kind::buffer) return grid_.count;
    return image.shape.coordinates() > grid_.rank ? "32" : grid_.size.param;
  }

  /// Returns the sentence for it.
  std::string size_image(const Binding& binding, Declaration& declared) {
    const Shape& shape = binding.shape;
    const std::string side = side_of(binding);
    declared.size.assign(shape.sides(), {.text = side});
    std::string summary = fmt::format("{}^{} texels", side, shape.sides());
    if (shape.kind == Shape::Kind::cube) {
      if (shape.layered) declared.size.back() = literal(std::to_string(guessed_cubes));
      summary = fmt::format("{} of {}^2 texels a face", shape.layered ? "cubes" : "a cube", side);
    }
    if (shape.kind == Shape::Kind::multisample) {
      declared.samples = literal("4");
      summary += " of 4 samples";
    }
    if (binding.kind == Binding::Kind::sampler && binding.compares) {
      declared.sampler.compare = Compare::lequal;
      summary += ", compared by lequal";
    }
    if (binding.is_sampled() && binding.chooses_levels && shape.may_have_levels()) {
      declared.levels = {.text = "all"};
      summary += ", all levels";
    }
    if (binding.kind != Binding::Kind::sampler || shape.kind > Shape::Kind::rectangle)
      return summary;
    return summary + ", nearest filter";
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
    std::string name = names_.of(binding);
    for (int twin = 2;
         !may_share(*first_bindings_.try_emplace(name, &binding).first->second, binding); ++twin) {
      name = fmt::format("{}_{}", names_.of(binding), twin);
      pass_.bind[binding.name()] = {.name = name};
    }
    if (const auto earlier = std::ranges::find(workload_.resources, name, &Declaration::name);
        earlier != workload_.resources.end()) {
      if (binding.layout.is_unsized() && !earlier->count) earlier->count = {.text = grid_.count};
      if (binding.is_alias && binding.reads && !binding.atomics && workload_.passes.empty())
        earlier->fill = Fill::random;
      return;
    }
    Declaration declared{.name = name,
                         .is_image = binding.is_image(),
                         .fill = binding.reads && !binding.atomics ? Fill::random : Fill::zero,
                         .reset = binding.order_matters};
    const std::string path = (binding.is_image() ? "images." : "buffers.") + name;
    std::string summary = "its declared size";
    if (binding.is_image()) {
      summary = size_image(binding, declared);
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
    workload_.resources.push_back(declared);
    assumptions_.push_back(fmt::format("{}: {}", name, summary));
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
  bool lacks_local_size_;
  InputRoles roles_;
  Grid grid_;
  bool appends_;
  const ResourceNames& names_;
  Workload& workload_;
  std::map<std::string, const Binding*>& first_bindings_;
  Remarks& remarks_;
  std::vector<std::string>& assumptions_;
  Pass pass_;
};

}  // namespace

Guess guess_workload(const std::vector<LoneShader>& shaders, const ShaderOptions& options) {
  const ResourceNames names(shaders);
  Draft draft;
  draft.workload.name = shaders.front().spelling.stem().string();
  draft.workload.include_dirs = options.include_dirs;
  std::vector<Grid> grids;
  for (const auto& [shader, spelling] : shaders) {
    Guesser guesser(*shader, names, draft);
    guesser.add_pass(spelling, options);
    grids.push_back(guesser.grid());
  }
  draft.remarks["robust"] = "Drops accesses outside a buffer. Remove it once the sizes are right.";
  draft.remarks["params"] = "--set overrides these.";
  return {.text = fmt::format(
              "# Guessed from how the shader uses its inputs. Paths are relative to this "
              "file.\n{0}\n# The work of one iteration is counted for you. To use figures of your "
              "own, declare them here.\n# [cost]\n# flops = \"2 * {1}\"\n# bytes = \"8 * {1}\"\n",
              write_workload(draft.workload, draft.remarks), grids.front().count),
          .assumptions = draft.assumptions,
          .growth = grids.front().size};
}

}  // namespace cc
