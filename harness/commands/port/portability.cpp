#include "harness/commands/port/portability.hpp"

#include <fmt/format.h>

#include "compiler/analysis/reflect.hpp"
#include "compiler/analysis/uniformity.hpp"
#include "support/text.hpp"

namespace cc {
namespace {

using Kind = Binding::Kind;

/// What Vulkan 1.1 guarantees, which for each of these is no more than OpenGL does.
const Limits guaranteed = {.local_size = {128, 128, 64}, .invocations = 128, .shared_bytes = 16384};
constexpr std::size_t guaranteed_storage_buffers = 4;
constexpr std::size_t guaranteed_push_bytes = 128;

/// Splits the code after each ';' and '{'.
std::vector<glsl::Tokens> split_statements(glsl::Tokens code) {
  std::vector<glsl::Tokens> statements;
  for (std::size_t first = 0, at = 0; at < code.size(); ++at) {
    if (code[at] != ";" && code[at] != "{") continue;
    statements.push_back(code.subspan(first, at + 1 - first));
    first = at + 1;
  }
  return statements;
}

std::vector<glsl::Token> without_directives(std::vector<glsl::Token> tokens) {
  std::erase_if(tokens, [](const glsl::Token& token) { return !token.directive.empty(); });
  return tokens;
}

/// The index of the statement's `uniform` or `buffer`, or its size.
std::size_t storage_qualifier(glsl::Tokens statement) {
  return std::min(glsl::find(statement, {"uniform"}), glsl::find(statement, {"buffer"}));
}

/// Whether the statement's packing is a standard one. Nothing if it names no packing.
std::optional<bool> has_standard_packing(glsl::Tokens statement) {
  std::optional<bool> standard;
  for (const glsl::Tokens qualifier : glsl::layout_qualifiers(statement)) {
    if (qualifier.front() == "std140" || qualifier.front() == "std430") standard = true;
    if (qualifier.front() == "shared" || qualifier.front() == "packed") standard = false;
  }
  return standard;
}

class Inspector {
public:
  Inspector(const Shader& shader, std::vector<Diagnostic>& hazards)
      : shader_(&shader),
        hazards_(&hazards),
        code_(without_directives(shader.source.tokens())),
        statements_(split_statements(code_)) {}

  void inspect() {
    flow();
    limits();
    if (shader_->flavour == Flavour::vulkan) return;
    layouts();
    for (const Binding& binding : shader_->interface.bindings) {
      initialisers(binding);
      collisions(binding);
    }
  }

  void differences_from(const Shader& original, const Job& job, const Pass& pass) {
    for (const Binding& binding : shader_->interface.bindings) {
      for (const Binding& other : original.interface.bindings) {
        const Resource* resource = bound_resource(job.resources, pass, binding);
        if (resource != nullptr && resource == bound_resource(job.resources, pass, other))
          compare_layouts(binding, other);
      }
    }
  }

private:
  void report(const char* kind, const SourceLocation& where, const std::string& text) {
    add_once(*hazards_, {.kind = kind, .location = where, .message = text});
  }

  /// The start of the first statement that is wanted, or else the file as a whole.
  SourceLocation first(const std::function<bool(glsl::Tokens)>& is_wanted) const {
    const auto found = std::ranges::find_if(statements_, is_wanted);
    return shader_->source.locate(found == statements_.end() ? 0 : found->front().line);
  }

  SourceLocation declaration(const std::string& name) const {
    return first([word = name.substr(0, name.find_first_of("[."))](glsl::Tokens statement) {
      const glsl::Tokens rest = statement.subspan(storage_qualifier(statement));
      return glsl::find(rest, {word}) != rest.size();
    });
  }

  void flow() {
    const Module module(flatten(shader_->spirv));
    const Dependents divergence = find_divergence(module);
    std::map<Id, Kind> pushable;
    for (const Binding& binding : shader_->interface.bindings) {
      const bool could_be_pushed =
          binding.kind == Kind::push_constants || binding.kind == Kind::loose_uniforms;
      if (const auto variable = could_be_pushed ? find_variable(module, binding) : std::nullopt)
        pushable[*variable] = binding.kind;
    }
    Id block = 0;
    const Instruction* fence = nullptr;
    bool waits = false;
    for (const Instruction& instruction : module.instructions()) {
      if (instruction.op == SpvOpLabel) block = instruction.result;
      if (instruction.op == SpvOpMemoryBarrier && fence == nullptr) fence = &instruction;
      if (instruction.op == SpvOpControlBarrier &&
          module.constant(instruction[0]) == SpvScopeWorkgroup) {
        waits = true;
        if (divergence.blocks.contains(block))
          report("barrier", shader_->source.locate(instruction.line),
                 "barrier() is under control flow that may differ between invocations, which is "
                 "undefined and can hang. Move it out of the condition.");
      }
      if (!instruction.is_access_chain() || !divergence.values.contains(instruction.result))
        continue;
      if (const auto pushed = pushable.find(module.root_of(instruction.result));
          pushed != pushable.end()) {
        report("push-index", shader_->source.locate(instruction.line),
               fmt::format(
                   "{} is indexed by a value that may differ between invocations. In push "
                   "constants that is undefined, and AMD's drivers return one element for all; use "
                   "a uniform buffer.",
                   pushed->second == Kind::push_constants ? "A push constant" : "A loose uniform"));
      }
    }
    if (fence != nullptr && !waits && shader_->interface.shared_bytes != 0)
      report("barrier", shader_->source.locate(fence->line),
             "Shared memory has a memory barrier but no barrier(), so invocations do not wait for "
             "each other. Add a barrier().");
  }

  void limits() {
    const Interface& interface = shader_->interface;
    const auto [x, y, z] = interface.local_size;
    if (std::size_t{x} * y * z > guaranteed.invocations || z > guaranteed.local_size[2])
      report("limit", first([](glsl::Tokens statement) {
               return std::ranges::any_of(statement, [](const glsl::Token& token) {
                 return token.text.starts_with("local_size_");
               });
             }),
             fmt::format("A workgroup of {}x{}x{} is over what Vulkan guarantees: 128 invocations "
                         "in all, and 64 along z.",
                         x, y, z));
    if (interface.shared_bytes > guaranteed.shared_bytes)
      report("limit", first([](glsl::Tokens statement) { return statement.front() == "shared"; }),
             fmt::format("{} bytes of shared memory are over the {} that Vulkan guarantees.",
                         interface.shared_bytes, guaranteed.shared_bytes));
    std::size_t buffers = 0;
    for (const Binding& binding : interface.bindings) {
      if (!binding.used) continue;
      if (binding.is_buffer() && ++buffers == guaranteed_storage_buffers + 1)
        report("limit", declaration(binding.name()),
               fmt::format("Vulkan guarantees only {} storage buffers, atomic counters included.",
                           guaranteed_storage_buffers));
      const std::size_t most =
          binding.kind == Kind::push_constants ? guaranteed_push_bytes : guaranteed.uniform_bytes;
      if (binding.holds_uniforms() && binding.layout.fixed_bytes() > most)
        report("limit", declaration(binding.name()),
               fmt::format("'{}' has {} bytes, over the {} that Vulkan guarantees.", binding.name(),
                           binding.layout.fixed_bytes(), most));
    }
  }

  void layouts() {
    std::map<std::string_view, bool> standard_by_default;  // For `uniform`, and for `buffer`.
    for (const glsl::Tokens statement : statements_) {
      const std::size_t at = storage_qualifier(statement);
      if (at == statement.size() || glsl::skip_words(statement, at) + 1 != statement.size())
        continue;
      const std::string_view storage = statement[at].text;
      const bool standard = has_standard_packing(statement).value_or(standard_by_default[storage]);
      if (at + 2 == statement.size()) standard_by_default[storage] = standard;
      const std::string_view name = statement[statement.size() - 2].text;
      const bool compiled = std::ranges::any_of(
          shader_->interface.bindings,
          [&](const Binding& binding) { return binding.unindexed_name() == name; });
      if (standard || !compiled || statement.back() != "{") continue;
      report("layout", shader_->source.locate(statement.front().line),
             fmt::format("'{}' is neither std140 nor std430, so OpenGL's driver chooses its "
                         "layout, while Vulkan makes it {}.",
                         name, storage == "buffer" ? "std430" : "std140"));
    }
  }

  void compare_layouts(const Binding& ported, const Binding& original) {
    for (const Field& field : ported.layout.fields) {
      const auto twin = std::ranges::find(original.layout.fields, field.name, &Field::name);
      if (twin == original.layout.fields.end() ||
          (twin->offset == field.offset && twin->arrays == field.arrays &&
           twin->columns == field.columns && twin->rows == field.rows))
        continue;
      const auto place = [](const Field& which) {
        return fmt::format(
            "offset {}, stride {}", which.offset,
            which.arrays.empty() ? which.columns.stride : which.arrays.back().stride);
      };
      report("layout", declaration(ported.name()),
             fmt::format("'{}' has {} in the port but {} in the original.", field.name,
                         place(field), place(*twin)));
    }
  }

  void initialisers(const Binding& binding) {
    for (const std::string& name : binding.initialised)
      report("initialiser", declaration(name),
             fmt::format("Vulkan loses the initialiser of '{}'; the host must supply it.",
                         name.substr(0, name.find_first_of("[."))));
  }

  void collisions(const Binding& binding) {
    for (const Binding& earlier : std::span(shader_->interface.bindings.data(), &binding)) {
      if (earlier.kind == binding.kind || earlier.declared_binding != binding.declared_binding ||
          earlier.kind == Kind::loose_uniforms || binding.kind == Kind::loose_uniforms)
        continue;
      report("binding", declaration(binding.name()),
             fmt::format("The {} '{}' and the {} '{}' both have binding {}. OpenGL numbers each "
                         "kind separately, but in a Vulkan set they collide. 'compare emit "
                         "--to=patch' renumbers them.",
                         name_of(binding.kind), binding.name(), name_of(earlier.kind),
                         earlier.name(), binding.declared_binding));
    }
  }

  const Shader* shader_;
  std::vector<Diagnostic>* hazards_;
  std::vector<glsl::Token> code_;
  std::vector<glsl::Tokens> statements_;
};

void add_sizes(const Job& job, std::vector<Diagnostic>& hazards) {
  const auto report = [&](const SourceLocation& where, const std::string& text) {
    add_once(hazards, {.kind = "limit", .location = where, .message = text});
  };
  for (const Launch& launch : job.all<Launch>()) {
    const Kernel& kernel = job.kernels[launch.kernel];
    if (std::ranges::max(groups_of(
            launch, *kernel.pass, kernel.main.shader->interface.local_size)) > guaranteed.groups[0])
      report(kernel.pass->where,
             "The dispatch is over the 65535 workgroups along an axis that both APIs guarantee. "
             "Intel and Adreno allow no more, so spread it over two axes.");
  }
  for (const Launch& launch : job.all<Launch>()) {
    for (const auto& [name, slice] : launch.slices) {
      if (slice.offset.value_or(0) % guaranteed.storage_alignment != 0)
        report(job.kernels[launch.kernel].pass->where,
               fmt::format("'{}' is bound at an offset that is not a multiple of 256, which a "
                           "device may demand.",
                           name));
    }
  }
  for (const Resource& resource : job.resources) {
    if (resource.image) {
      const std::size_t most =
          resource.image->shape.kind == Shape::Kind::buffer
              ? guaranteed.buffer_texels
              : guaranteed.image_side.at(resource.image->shape.dimensions == 3 ? 2 : 1);
      if (std::ranges::max(resource.image->size) > most)
        report(resource.declared.where,
               fmt::format("'{}' has a side over the {} that Vulkan guarantees.", resource.name,
                           most));
    } else if (resource.size_bytes > guaranteed.buffer_bytes) {
      report(resource.declared.where,
             fmt::format(
                 "'{}' has {}, over the 128 MiB that Vulkan guarantees for one storage buffer.",
                 resource.name, format_bytes(static_cast<double>(resource.size_bytes))));
    }
  }
}

}  // namespace

std::vector<Diagnostic> find_hazards(const Job& job) {
  std::vector<Diagnostic> hazards;
  for (const Kernel& kernel : job.kernels) {
    Inspector(*kernel.main.shader, hazards).inspect();
    for (const Diagnostic& leniency : kernel.main.shader->leniencies) add_once(hazards, leniency);
    for (const auto& [api, port] : kernel.ports) {
      if (port.native) continue;
      Inspector inspector(*port.shader, hazards);
      inspector.inspect();
      inspector.differences_from(*kernel.main.shader, job, *kernel.pass);
    }
  }
  add_sizes(job, hazards);
  return hazards;
}

}  // namespace cc
