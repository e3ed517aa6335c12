#include "harness/commands/port/portability.hpp"

#include <fmt/format.h>

#include <regex>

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

/// One declaration or statement of a source, up to its ';' or '{'.
struct Statement {
  std::string text;
  std::size_t line = 0;  ///< Of its start.
};

std::vector<Statement> statements_of(const Source& source) {
  std::vector<Statement> statements(1);
  for (const Unit& unit : source.units) {
    std::size_t number = unit.first_line;
    for (const std::string& line : split(unit.body, '\n')) {
      const std::size_t start = line.find_first_not_of(" \t");
      for (const char letter : start == std::string::npos || line[start] == '#' ? "" : line + " ") {
        if (statements.back().line == 0 && std::isspace(static_cast<unsigned char>(letter)) == 0)
          statements.back().line = number;
        statements.back().text += letter;
        if (letter == ';' || letter == '{' || statements.back().text.size() > 1000)
          statements.emplace_back();
      }
      ++number;
    }
  }
  return statements;
}

class Inspector {
public:
  Inspector(const Shader& shader, std::vector<Hazard>& hazards)
      : shader_(&shader), hazards_(&hazards), statements_(statements_of(shader.source)) {}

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
  void report(Hazard::Rule rule, const std::string& where, const std::string& text) {
    add_once(*hazards_, {.rule = rule, .where = where, .text = text});
  }

  std::string first(const std::string& pattern) const {
    const std::regex wanted(pattern);
    const auto found = std::ranges::find_if(statements_, [&](const Statement& statement) {
      return std::regex_search(statement.text, wanted);
    });
    return shader_->source.locate(found == statements_.end() ? 0 : found->line);
  }

  std::string declaration(const std::string& name) const {
    return first(R"(\b(uniform|buffer)\b.*\b)" + name.substr(0, name.find_first_of("[.")) +
                 R"(\b)");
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
          report(Hazard::Rule::barrier, shader_->source.locate(instruction.line),
                 "barrier() is under control flow that may differ between invocations, which is "
                 "undefined and can hang.");
      }
      if (!instruction.is_access_chain() || !divergence.values.contains(instruction.result))
        continue;
      if (const auto pushed = pushable.find(module.root_of(instruction.result));
          pushed != pushable.end()) {
        report(Hazard::Rule::push_index, shader_->source.locate(instruction.line),
               fmt::format(
                   "{} is indexed by a value that may differ between invocations. In push "
                   "constants that is undefined, and AMD's drivers return one element for all; use "
                   "a uniform buffer.",
                   pushed->second == Kind::push_constants ? "A push constant" : "A loose uniform"));
      }
    }
    if (fence != nullptr && !waits && shader_->interface.shared_bytes != 0)
      report(Hazard::Rule::barrier, shader_->source.locate(fence->line),
             "Shared memory has a memory barrier but no barrier(), so invocations do not wait for "
             "each other.");
  }

  void limits() {
    const Interface& interface = shader_->interface;
    const auto [x, y, z] = interface.local_size;
    if (std::size_t{x} * y * z > guaranteed.invocations || z > guaranteed.local_size[2])
      report(Hazard::Rule::limit, first("local_size_"),
             fmt::format("A workgroup of {}x{}x{} is over the 128 invocations, 64 deep, that "
                         "Vulkan guarantees.",
                         x, y, z));
    if (interface.shared_bytes > guaranteed.shared_bytes)
      report(Hazard::Rule::limit, first(R"(^\s*shared\b)"),
             fmt::format("{} bytes of shared memory are over the {} that Vulkan guarantees.",
                         interface.shared_bytes, guaranteed.shared_bytes));
    std::size_t buffers = 0;
    for (const Binding& binding : interface.bindings) {
      if (!binding.used) continue;
      if (binding.is_buffer() && ++buffers == guaranteed_storage_buffers + 1)
        report(Hazard::Rule::limit, declaration(binding.name()),
               fmt::format("Vulkan guarantees only {} storage buffers, atomic counters included.",
                           guaranteed_storage_buffers));
      const std::size_t most =
          binding.kind == Kind::push_constants ? guaranteed_push_bytes : guaranteed.uniform_bytes;
      if (binding.holds_uniforms() && binding.layout.fixed_bytes() > most)
        report(Hazard::Rule::limit, declaration(binding.name()),
               fmt::format("'{}' has {} bytes, over the {} that Vulkan guarantees.", binding.name(),
                           binding.layout.fixed_bytes(), most));
    }
  }

  void layouts() {
    static const std::regex block(R"(\b(buffer|uniform)\b[\w\s]*?(\w*)\s*[{;]$)");
    static const std::regex qualifier(R"(\blayout\s*\([^)]*\b(std140|std430|shared|packed)\b)");
    std::map<std::string, bool> standard_by_default;
    for (const Statement& statement : statements_) {
      std::smatch parts;
      std::smatch named;
      if (!std::regex_search(statement.text, parts, block)) continue;
      const bool standard = std::regex_search(statement.text, named, qualifier)
                                ? named.str(1).starts_with("std")
                                : standard_by_default[parts[1]];
      if (parts.length(2) == 0) standard_by_default[parts[1]] = standard;
      const bool compiled = std::ranges::any_of(
          shader_->interface.bindings,
          [&](const Binding& binding) { return binding.unindexed_name() == parts.str(2); });
      if (standard || !compiled || !statement.text.ends_with('{')) continue;
      report(Hazard::Rule::layout, shader_->source.locate(statement.line),
             fmt::format("'{}' is neither std140 nor std430, so OpenGL's driver chooses its "
                         "layout, while Vulkan makes it {}.",
                         parts.str(2), parts[1] == "buffer" ? "std430" : "std140"));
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
      report(Hazard::Rule::layout, declaration(ported.name()),
             fmt::format("'{}' has {} in the port but {} in the original.", field.name,
                         place(field), place(*twin)));
    }
  }

  void initialisers(const Binding& binding) {
    for (const std::string& name : binding.initialised)
      report(Hazard::Rule::initialiser, declaration(name),
             fmt::format("Vulkan loses the initialiser of '{}'; the host must supply it.",
                         name.substr(0, name.find_first_of("[."))));
  }

  void collisions(const Binding& binding) {
    for (const Binding& earlier : std::span(shader_->interface.bindings.data(), &binding)) {
      if (earlier.kind == binding.kind || earlier.declared_binding != binding.declared_binding ||
          earlier.kind == Kind::loose_uniforms || binding.kind == Kind::loose_uniforms)
        continue;
      report(Hazard::Rule::binding, declaration(binding.name()),
             fmt::format("The {} '{}' and the {} '{}' both have binding {}. OpenGL numbers each "
                         "kind apart; in a Vulkan set they collide.",
                         name_of(binding.kind), binding.name(), name_of(earlier.kind),
                         earlier.name(), binding.declared_binding));
    }
  }

  const Shader* shader_;
  std::vector<Hazard>* hazards_;
  std::vector<Statement> statements_;
};

void add_sizes(const Job& job, std::vector<Hazard>& hazards) {
  const auto report = [&](const std::string& where, const std::string& text) {
    add_once(hazards, {.rule = Hazard::Rule::limit, .where = where, .text = text});
  };
  for (const Launch& launch : job.all<Launch>()) {
    const Kernel& kernel = job.kernels[launch.kernel];
    if (std::ranges::max(groups_of(
            launch, *kernel.pass, kernel.main.shader->interface.local_size)) > guaranteed.groups[0])
      report(
          kernel.pass->where,
          "The dispatch is over the 65535 workgroups along an axis that both APIs guarantee, where "
          "Intel and Adreno stop.");
  }
  for (const Launch& launch : job.all<Launch>()) {
    for (const auto& [name, slice] : launch.slices) {
      if (slice.offset.value_or(0) % guaranteed.storage_alignment != 0)
        report(job.kernels[launch.kernel].pass->where,
               fmt::format("'{}' is bound at an offset that is no multiple of 256, which a device "
                           "may demand.",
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

std::vector<Hazard> find_hazards(const Job& job) {
  std::vector<Hazard> hazards;
  for (const Kernel& kernel : job.kernels) {
    Inspector(*kernel.main.shader, hazards).inspect();
    for (const auto& [where, text] : kernel.main.shader->leniencies)
      add_once(hazards, {.rule = Hazard::Rule::leniency, .where = where, .text = text});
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
