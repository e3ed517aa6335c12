#include "backends/opengl/sequence.hpp"

#include <fmt/format.h>

#include "backends/opengl/copy_kernel.hpp"
#include "backends/opengl/formats.hpp"
#include "backends/opengl/program.hpp"
#include "backends/opengl/texture.hpp"

namespace cc::opengl {
namespace {

/// OpenGL has no barrier that only orders.
MemoryUses needed_bits(const Barrier& barrier) {
  if (barrier.everything) return {MemoryUse::all};
  MemoryUses bits;
  for (const auto* uses : {&barrier.visible, &barrier.ordered}) {
    for (const MemoryUse use : *uses) bits.merge(bits_for(use));
  }
  return bits;
}

GLbitfield bits_of(const Plan& plan, const Command& next) {
  const GLbitfield bits = mask_of(needed_bits(next.before));
  // Except in source, a counter is a storage buffer; so are the two ends of a copy by a shader.
  const bool as_storage =
      next.dispatch() != nullptr
          ? (bits & GL_ATOMIC_COUNTER_BARRIER_BIT) != 0 &&
                plan.calls[next.dispatch()->call].program->info().route != Route::source
          : bits != 0 && plan.settings.get<CopyMethod>() == CopyMethod::kernel;
  return as_storage ? bits | GL_SHADER_STORAGE_BARRIER_BIT : bits;
}

GLenum access_of(const Binding& image) {
  if (!image.writes) return GL_READ_ONLY;
  return image.reads ? GL_READ_WRITE : GL_WRITE_ONLY;
}

/// A counter's own buffer, and its place in the one that the shader sees.
struct CounterCopy {
  const Buffer* own;
  Range own_bytes;
  const Buffer* shared;
  std::size_t offset;
};

/// A call as the state changes that make it.
struct Setup {
  std::vector<std::function<void()>> steps;
  std::vector<CounterCopy> counters;
};

class Commands final : public Sequence {
public:
  explicit Commands(Plan plan) : Sequence(std::move(plan)) {
    for (const Call& call : plan_.calls) setups_.push_back(prepare(call));
    if (!pool_.bytes().empty()) {
      constants_ = std::make_unique<Buffer>(BufferSpec{.size_bytes = pool_.bytes().size()});
      constants_->write(pool_.bytes());
    }
    for (const Command& command : plan_.commands) {
      barriers_.push_back(bits_of(plan_, command));
      if (std::holds_alternative<Copy>(command.work) && !copy_kernel_ &&
          plan_.settings.get<CopyMethod>() == CopyMethod::kernel)
        copy_kernel_.emplace();
    }
  }

private:
  Timing submit(const Batch& batch) override {
    Timing timing;
    const Stopwatch stopwatch;
    glMemoryBarrier(GL_ALL_BARRIER_BITS);
    bound_.reset();
    if (const Dispatch* first = plan_.commands.at(batch.first).dispatch()) bind(first->call);
    glQueryCounter(start_.get(), GL_TIMESTAMP);
    for (std::size_t position = 0; position < batch.size(); ++position) {
      const std::size_t index = batch.at(position);
      if (position != 0 && barriers_[index] != 0) glMemoryBarrier(barriers_[index]);
      std::visit([&](const auto& work) { issue(work); }, plan_.commands[index].work);
    }
    glMemoryBarrier(GL_SHADER_STORAGE_BARRIER_BIT | GL_SHADER_IMAGE_ACCESS_BARRIER_BIT);
    glQueryCounter(end_.get(), GL_TIMESTAMP);
    glFlush();
    timing.issue_time = stopwatch.elapsed();
    glFinish();
    timing.host_time = stopwatch.elapsed();
    check("dispatching");
    glGetQueryObjectui64v(start_.get(), GL_QUERY_RESULT, &timing.start_ticks);
    glGetQueryObjectui64v(end_.get(), GL_QUERY_RESULT, &timing.end_ticks);
    return timing;
  }

  static Handle create_query() {
    return {generate(glGenQueries), [](GLuint name) { glDeleteQueries(1, &name); }};
  }

  std::function<void()> bind_block(const BindingPoint& point, const Binding& binding,
                                   const Argument& argument) {
    const GLenum target =
        point.kind == BindingPoint::Kind::storage ? GL_SHADER_STORAGE_BUFFER : GL_UNIFORM_BUFFER;
    const auto* buffer = dynamic_cast<const Buffer*>(argument.storage);
    if (buffer != nullptr && point.spread)
      throw Unsupported(
          "'{}' has a packing that no OpenGL block can have; set its members as uniforms",
          binding.name());
    const auto size = static_cast<GLsizeiptr>(binding.layout.is_unsized()
                                                  ? argument.part.bytes.count
                                                  : round_up(binding.layout.fixed_bytes(), 16));
    const auto offset = static_cast<GLintptr>(buffer != nullptr ? argument.part.bytes.first
                                                                : pool_.add(argument.constants));
    return [=, this] {
      glBindBufferRange(target, point.unit, (buffer != nullptr ? *buffer : *constants_).name(),
                        offset, size);
    };
  }

  std::function<void()> bind_texture(GLuint unit, const Argument& argument,
                                     const SamplerSpec& sampler) {
    return [unit, target = target_of(argument.view.shape), texture = views_.texture(argument),
            state = views_.sampler(sampler, argument)] {
      glActiveTexture(GL_TEXTURE0 + unit);
      glBindTexture(target, texture);
      glBindSampler(unit, state);
    };
  }

  std::function<void()> bind_image(GLuint unit, const Binding& binding, Argument argument) {
    // An image unit chooses its level itself.
    const auto level = static_cast<GLint>(argument.part.levels.first);
    if (const auto* whole = dynamic_cast<const Texture*>(argument.storage))
      argument.part.levels = {.count = whole->spec().levels};
    return [=, texture = views_.texture(argument), access = access_of(binding),
            format = internal_format(*argument.view.format)] {
      glBindImageTexture(unit, texture, level, GL_TRUE, 0, access, format);
    };
  }

  std::function<void()> bind_counter(const LinkedProgram& program, const Binding& binding,
                                     const Argument& argument, Setup& setup) {
    const auto& own = dynamic_cast<const Buffer&>(*argument.storage);
    const Range bytes{.first = argument.part.bytes.first, .count = binding.layout.fixed_bytes()};
    const GLuint unit = binding.declared_binding;
    if (!program.needs_copy(binding)) {
      return [=, name = own.name()] {
        glBindBufferRange(GL_ATOMIC_COUNTER_BUFFER, unit, name, static_cast<GLintptr>(bytes.first),
                          static_cast<GLsizeiptr>(bytes.count));
      };
    }
    auto& shared = shared_counters_[binding.declared_binding];
    if (!shared)
      shared = std::make_unique<Buffer>(
          BufferSpec{.size_bytes = std::min<std::size_t>(
                         get_integer(GL_MAX_ATOMIC_COUNTER_BUFFER_SIZE), 65536)});
    setup.counters.push_back({.own = &own,
                              .own_bytes = bytes,
                              .shared = shared.get(),
                              .offset = binding.declared_offset});
    return [=, name = shared->name()] { glBindBufferBase(GL_ATOMIC_COUNTER_BUFFER, unit, name); };
  }

  Setup prepare(const Call& call) {
    const auto& program = dynamic_cast<const LinkedProgram&>(*call.program);
    Setup setup{.steps = {[&] { glUseProgram(program.name()); }}};
    for (std::size_t i = 0; i < call.arguments.size(); ++i) {
      const BindingPoint& point = program.points()[i];
      const Binding& binding = program.info().interface.bindings[i];
      const Argument& argument = call.arguments[i];
      switch (point.kind) {
        case BindingPoint::Kind::none: break;
        case BindingPoint::Kind::storage:
        case BindingPoint::Kind::uniform:
          setup.steps.push_back(bind_block(point, binding, argument));
          break;
        case BindingPoint::Kind::image:
          setup.steps.push_back(bind_image(point.unit, binding, argument));
          break;
        case BindingPoint::Kind::sampler:
          setup.steps.push_back(bind_texture(point.unit, argument, argument.view.sampler));
          break;
        case BindingPoint::Kind::counter:
          setup.steps.push_back(bind_counter(program, binding, argument, setup));
          break;
        case BindingPoint::Kind::loose:
          setup.steps.emplace_back([&] {
            for (const LooseUniform& uniform : program.loose_uniforms())
              set_uniform(uniform, argument.constants);
          });
      }
    }
    for (const auto& [unit, texture, sampler] : program.pairings()) {
      setup.steps.push_back(
          bind_texture(unit, call.arguments[texture],
                       sampler ? call.arguments[*sampler].view.sampler : SamplerSpec{}));
    }
    return setup;
  }

  void bind(std::size_t call) {
    if (std::exchange(bound_, call) == call) return;
    for (const auto& step : setups_[call].steps) step();
  }

  static void issue(const Clear& clear) {
    if (is_of_image(clear.part)) {
      dynamic_cast<const Texture&>(*clear.target).clear(clear);
      return;
    }
    glBindBuffer(GL_COPY_WRITE_BUFFER, dynamic_cast<const Buffer&>(*clear.target).name());
    glClearBufferSubData(GL_COPY_WRITE_BUFFER, GL_R32UI,
                         static_cast<GLintptr>(clear.part.bytes.first),
                         static_cast<GLsizeiptr>(clear.part.bytes.count), GL_RED_INTEGER,
                         GL_UNSIGNED_INT, clear.pattern.data());
  }

  void issue(const Mipmaps& mipmaps) {
    bound_.reset();
    dynamic_cast<const Texture&>(*mipmaps.image).generate_mipmaps();
  }

  void issue(const Copy& copy) {
    if (is_of_image(copy.from_part)) {
      dynamic_cast<const Texture&>(*copy.from).copy(copy);
      return;
    }
    const Range& bytes = copy.from_part.bytes;
    const auto& from = dynamic_cast<const Buffer&>(*copy.from);
    const auto& to = dynamic_cast<const Buffer&>(*copy.to);
    if (copy_kernel_ && bytes.count == from.size_bytes() && bytes.count == to.size_bytes()) {
      copy_kernel_->copy(from, to);
      bound_.reset();
    } else {
      copy_bytes(from, bytes.first, to, copy.to_part.bytes.first, bytes.count);
    }
  }

  void issue(const Dispatch& dispatch) {
    bind(dispatch.call);
    const std::vector<CounterCopy>& counters = setups_[dispatch.call].counters;
    if (!counters.empty()) glMemoryBarrier(GL_BUFFER_UPDATE_BARRIER_BIT);
    for (const CounterCopy& copy : counters)
      copy_bytes(*copy.own, copy.own_bytes.first, *copy.shared, copy.offset, copy.own_bytes.count);
    if (dispatch.indirect != nullptr) {
      glBindBuffer(GL_DISPATCH_INDIRECT_BUFFER,
                   dynamic_cast<const Buffer&>(*dispatch.indirect).name());
      glDispatchComputeIndirect(static_cast<GLintptr>(dispatch.indirect_offset));
    } else {
      glDispatchCompute(dispatch.groups[0], dispatch.groups[1], dispatch.groups[2]);
    }
    if (!counters.empty()) glMemoryBarrier(GL_BUFFER_UPDATE_BARRIER_BIT);
    for (const CounterCopy& copy : counters)
      copy_bytes(*copy.shared, copy.offset, *copy.own, copy.own_bytes.first, copy.own_bytes.count);
  }

  std::optional<std::size_t> bound_;  ///< The call whose state the context has.
  std::optional<CopyKernel> copy_kernel_;
  ViewCache views_;
  ConstantPool pool_;
  std::unique_ptr<Buffer> constants_;
  std::map<GLuint, std::unique_ptr<Buffer>> shared_counters_;
  std::vector<Setup> setups_;         ///< Parallel to the calls.
  std::vector<GLbitfield> barriers_;  ///< Parallel to the commands.
  Handle start_ = create_query();
  Handle end_ = create_query();
};

}  // namespace

std::unique_ptr<Sequence> record(const Plan& plan) { return std::make_unique<Commands>(plan); }

std::string describe(const Barrier& barrier) { return constant_names(needed_bits(barrier)); }

}  // namespace cc::opengl
