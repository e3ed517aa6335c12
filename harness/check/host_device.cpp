#include "harness/check/host_device.hpp"

#include "compiler/interpreter/machine/texture.hpp"
#include "support/os/zeroed_bytes.hpp"
#include "support/parallel.hpp"

namespace cc {
namespace {

class HostStorage final : public Storage {
public:
  HostStorage(std::size_t size_bytes, std::optional<ImageSpec> spec)
      : memory(zeroed_bytes(round_up(size_bytes, 4))), image(spec) {}

  void write(ByteView contents) override {
    parallel_copy(contents, memory.bytes().data());
    memory.set_unknown({.count = memory.bytes().size()}, false);
    memory.set_unwritten({.count = memory.bytes().size()}, false);
  }

  void read(ByteSpan contents) override {
    parallel_copy(memory.bytes().first(contents.size()), contents.data());
  }

  /// One for each level of an image.
  std::vector<Range> ranges(const Subresource& part) const {
    if (!image || !is_of_image(part)) return {part.bytes};
    std::vector<Range> all;
    for (std::size_t level = part.levels.first; level < part.levels.end(); ++level)
      all.push_back(image->bytes_of(level, part.layers));
    return all;
  }

  interpreter::Memory memory;
  std::optional<ImageSpec> image;
};

HostStorage& host(Storage* storage) { return dynamic_cast<HostStorage&>(*storage); }

class HostProgram final : public Program {
public:
  explicit HostProgram(const ProgramSpec& spec) : shader(spec.shader) {
    info_.interface = shader->interface;
  }

  std::shared_ptr<const Shader> shader;
};

void carry_out(const Copy& copy) {
  HostStorage& from = host(copy.from);
  HostStorage& to = host(copy.to);
  const std::vector<Range> targets = to.ranges(copy.to_part);
  for (std::size_t i = 0; const Range& source : from.ranges(copy.from_part)) {
    const Range& target = targets.at(i++);
    parallel_copy(from.memory.bytes().subspan(source.first, source.count),
                  &to.memory.bytes()[target.first]);
    to.memory.set_unknown(target, from.memory.is_any_unknown(source));
    to.memory.set_unwritten(target, false);
    for (std::size_t byte = 0; from.memory.has_unwritten() && byte < source.count; ++byte) {
      if (from.memory.is_any_unwritten({.first = source.first + byte, .count = 1}))
        to.memory.set_unwritten({.first = target.first + byte, .count = 1}, true);
    }
  }
}

void carry_out(const Clear& clear) {
  HostStorage& target = host(clear.target);
  for (const Range& range : target.ranges(clear.part)) {
    for (std::size_t at = range.first; at < range.end(); at += clear.pattern.size())
      std::memcpy(&target.memory.bytes()[at], clear.pattern.data(), clear.pattern.size());
    target.memory.set_unknown(range, false);
    target.memory.set_unwritten(range, false);
  }
}

void carry_out(const Mipmaps& mipmaps) {
  HostStorage& storage = host(mipmaps.image);
  const ImageSpec image = storage.image.value_or(ImageSpec{});
  const std::size_t first = image.level_bytes(0);
  const bool is_unknown = storage.memory.is_any_unknown({.count = first});
  if (!is_unknown) interpreter::make_mipmaps(image, storage.memory);
  const Range made{.first = first, .count = image.size_bytes() - first};
  storage.memory.set_unknown(made, is_unknown);
  storage.memory.set_unwritten(made, false);
}

class HostSequence final : public Sequence {
public:
  HostSequence(const Plan& plan, const DispatchRunner& run_dispatch)
      : Sequence(plan), run_dispatch_(&run_dispatch) {}

protected:
  Timing submit(const Batch& batch) override {
    for (std::size_t i = 0; i < batch.size(); ++i) {
      std::visit(
          [&]<typename Work>(const Work& work) {
            if constexpr (std::is_same_v<Work, Dispatch>) {
              (*run_dispatch_)(batch.at(i));
            } else {
              carry_out(work);
            }
          },
          plan_.commands[batch.at(i)].work);
    }
    return {};
  }

private:
  const DispatchRunner* run_dispatch_;
};

class HostDevice final : public Device {
public:
  explicit HostDevice(DispatchRunner run_dispatch) : run_dispatch_(std::move(run_dispatch)) {
    constexpr std::uint32_t most = INT32_MAX;
    traits_.limits = {.groups = {UINT32_MAX, UINT32_MAX, UINT32_MAX},
                      .local_size = {most, most, most},
                      .invocations = interpreter::most_lanes,
                      .shared_bytes = std::size_t{1} << 20U,
                      .buffer_bytes = std::size_t{1} << 32U,
                      .uniform_bytes = most,
                      .image_side = {UINT16_MAX, UINT16_MAX, UINT16_MAX},
                      .image_layers = UINT16_MAX,
                      .buffer_texels = most,
                      .storage_alignment = 1,
                      .uniform_alignment = 1};
  }

  std::unique_ptr<Storage> create_buffer(const BufferSpec& spec) override {
    return std::make_unique<HostStorage>(spec.size_bytes, std::nullopt);
  }
  std::string why_a_buffer(const ImageSpec& /*spec*/,
                           const std::set<ImageDemand>& /*demands*/) const override {
    return "the host has no other kind";
  }
  std::unique_ptr<Storage> create_image(const ImageSpec& spec) override {
    return std::make_unique<HostStorage>(spec.size_bytes(), spec);
  }
  std::unique_ptr<Program> create_program(const ProgramSpec& spec) override {
    return std::make_unique<HostProgram>(spec);
  }
  std::unique_ptr<Sequence> record(const Plan& plan) override {
    return std::make_unique<HostSequence>(plan, run_dispatch_);
  }

private:
  DispatchRunner run_dispatch_;
};

}  // namespace

Backend host_backend(const std::string& api, DispatchRunner run_dispatch) {
  return {.api = {.name = api},
          .open = [run = std::move(run_dispatch)](const DeviceInfo&, const DeviceOptions&) {
            return std::make_unique<HostDevice>(run);
          }};
}

const std::shared_ptr<const Shader>& shader_of(const Program& program) {
  return dynamic_cast<const HostProgram&>(program).shader;
}

interpreter::Memory& memory_of(Storage& storage) { return host(&storage).memory; }

std::vector<interpreter::Bound> bound_arguments(const Call& call,
                                                std::deque<interpreter::Memory>& uniforms) {
  std::vector<interpreter::Bound> all;
  for (const Argument& argument : call.arguments) {
    interpreter::Bound& bound =
        all.emplace_back(interpreter::Bound{.part = argument.part, .view = argument.view});
    if (argument.storage != nullptr) {
      bound.memory = &host(argument.storage).memory;
      bound.image = host(argument.storage).image;
    } else if (!argument.constants.empty()) {
      bound.memory = &uniforms.emplace_back(argument.constants);
      bound.part.bytes = {.count = argument.constants.size()};
    }
  }
  return all;
}

}  // namespace cc
