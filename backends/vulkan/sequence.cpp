#include "backends/vulkan/sequence.hpp"

#include "backends/vulkan/descriptors.hpp"
#include "backends/vulkan/image.hpp"

namespace cc::vulkan {
namespace {

using Access = vk::AccessFlagBits;
using Stage = vk::PipelineStageFlagBits;

struct Dependency {
  vk::PipelineStageFlags from = Stage::eComputeShader;
  vk::PipelineStageFlags to;
  vk::MemoryBarrier memory;
};

Stage stage_of(MemoryUse use) {
  if (use == MemoryUse::copy || use == MemoryUse::image_copy || use == MemoryUse::mipmaps)
    return Stage::eTransfer;
  return use == MemoryUse::indirect ? Stage::eDrawIndirect : Stage::eComputeShader;
}

Dependency dependency_of(const Barrier& barrier) {
  if (barrier.everything) {
    return {.from = Stage::eAllCommands,
            .to = Stage::eAllCommands,
            .memory = {.srcAccessMask = Access::eMemoryWrite,
                       .dstAccessMask = Access::eMemoryRead | Access::eMemoryWrite}};
  }
  Dependency dependency;
  if (barrier.after_copy) dependency.from |= Stage::eTransfer;
  for (const MemoryUse use : barrier.ordered) dependency.to |= stage_of(use);
  for (const MemoryUse use : barrier.visible) {
    dependency.to |= stage_of(use);
    dependency.memory.srcAccessMask =
        barrier.after_copy ? Access::eShaderWrite | Access::eTransferWrite : Access::eShaderWrite;
    vk::AccessFlags& access = dependency.memory.dstAccessMask;
    switch (use) {
      case MemoryUse::indirect: access |= Access::eIndirectCommandRead; break;
      case MemoryUse::uniform: access |= Access::eUniformRead; break;
      case MemoryUse::sampled: access |= Access::eShaderRead; break;
      case MemoryUse::image_copy:
      case MemoryUse::mipmaps:
      case MemoryUse::copy: access |= Access::eTransferRead | Access::eTransferWrite; break;
      default: access |= Access::eShaderRead | Access::eShaderWrite;
    }
  }
  // An earlier dispatch may still be reading its workgroup counts from what the next one
  // overwrites.
  if (barrier.after_indirect) dependency.from |= Stage::eDrawIndirect;
  return dependency;
}

struct Stamps {
  Stage start;
  Stage end;
  bool barrier;  ///< Between the last dispatch and the closing timestamp.
};

/// The first is the one that measurements use.
std::vector<Stamps> all_stamps() {
  std::vector<Stamps> all;
  for (const bool barrier : {true, false}) {
    for (const Stage start : {Stage::eBottomOfPipe, Stage::eTopOfPipe}) {
      for (const Stage end : {Stage::eBottomOfPipe, Stage::eComputeShader, Stage::eTopOfPipe})
        all.push_back({.start = start, .end = end, .barrier = barrier});
    }
  }
  return all;
}

class Commands final : public Sequence {
public:
  Commands(Gpu& gpu, Plan plan) : Sequence(std::move(plan)), gpu_(&gpu), sets_(gpu, plan_.calls) {
    queries_ =
        gpu.device().createQueryPool({.queryType = vk::QueryType::eTimestamp, .queryCount = 2});
    for (const Call& call : plan_.calls)
      pipelines_.push_back(&dynamic_cast<const Pipeline&>(*call.program));
    for (const Command& command : plan_.commands)
      dependencies_.push_back(dependency_of(command.before));
    gpu.check();
  }

private:
  Timing submit(const Batch& batch) override {
    const Stamps stamps = stamps_.at(batch.stamps);
    const bool timed = gpu_->timestamp_bits() != 0;
    Timing timing = gpu_->execute([&](const vk::raii::CommandBuffer& commands) {
      commands.resetQueryPool(*queries_, 0, 2);
      if (timed) commands.writeTimestamp(stamps.start, *queries_, 0);
      record_batch(commands, batch);
      if (stamps.barrier)
        commands.pipelineBarrier(dependencies_[batch.first].from & ~Stage::eDrawIndirect,
                                 Stage::eAllCommands, {}, {}, {}, {});
      if (timed) commands.writeTimestamp(stamps.end, *queries_, 1);
    });
    if (!timed) return timing;
    const auto ticks = guarded([&] {
      // A pair in older headers, and a struct in newer ones.
      auto [result, values] = queries_.getResults<std::uint64_t>(
          0, 2, 16, 8, vk::QueryResultFlagBits::e64 | vk::QueryResultFlagBits::eWait);
      return values;
    });
    timing.start_ticks = ticks[0];
    timing.end_ticks = ticks[1];
    return timing;
  }

  void bind(const vk::raii::CommandBuffer& commands, std::size_t call) {
    const auto previous = std::exchange(bound_, call);
    if (previous == call) return;
    const Pipeline& pipeline = *pipelines_[call];
    if (!previous || pipelines_[*previous] != &pipeline)
      commands.bindPipeline(vk::PipelineBindPoint::eCompute, pipeline.handle());
    commands.bindDescriptorSets(vk::PipelineBindPoint::eCompute, pipeline.layout(), 0, sets_[call],
                                {});
    if (const auto pushed = pipeline.pushed()) {
      commands.pushConstants<std::byte>(pipeline.layout(), vk::ShaderStageFlagBits::eCompute, 0,
                                        plan_.calls[call].arguments[*pushed].constants);
    }
  }

  static void issue(const vk::raii::CommandBuffer& commands, const Copy& copy) {
    if (is_of_image(copy.from_part)) {
      dynamic_cast<const Image&>(*copy.from).record_copy(commands, copy);
      return;
    }
    commands.copyBuffer(dynamic_cast<const Buffer&>(*copy.from).handle(),
                        dynamic_cast<const Buffer&>(*copy.to).handle(),
                        vk::BufferCopy{.srcOffset = copy.from_part.bytes.first,
                                       .dstOffset = copy.to_part.bytes.first,
                                       .size = copy.from_part.bytes.count});
  }

  static void issue(const vk::raii::CommandBuffer& commands, const Clear& clear) {
    if (is_of_image(clear.part)) {
      dynamic_cast<const Image&>(*clear.target).record_clear(commands, clear);
      return;
    }
    commands.fillBuffer(dynamic_cast<const Buffer&>(*clear.target).handle(), clear.part.bytes.first,
                        clear.part.bytes.count,
                        static_cast<std::uint32_t>(load_bits(clear.pattern.data(), uint32)));
  }

  static void issue(const vk::raii::CommandBuffer& commands, const Mipmaps& mipmaps) {
    dynamic_cast<const Image&>(*mipmaps.image).record_mipmaps(commands);
  }

  void issue(const vk::raii::CommandBuffer& commands, const Dispatch& dispatch) {
    bind(commands, dispatch.call);
    if (dispatch.indirect != nullptr) {
      commands.dispatchIndirect(dynamic_cast<const Buffer&>(*dispatch.indirect).handle(),
                                dispatch.indirect_offset);
    } else {
      commands.dispatch(dispatch.groups[0], dispatch.groups[1], dispatch.groups[2]);
    }
  }

  void record_batch(const vk::raii::CommandBuffer& commands, const Batch& batch) {
    bound_.reset();
    for (std::size_t position = 0; position < batch.size(); ++position) {
      const std::size_t index = batch.at(position);
      const Dependency& dependency = dependencies_[index];
      if (position != 0 && dependency.to) {
        const std::uint32_t barriers = dependency.memory.srcAccessMask ? 1 : 0;
        commands.pipelineBarrier(dependency.from, dependency.to, {}, {barriers, &dependency.memory},
                                 {}, {});
      }
      std::visit([&](const auto& work) { issue(commands, work); }, plan_.commands[index].work);
    }
  }

  Gpu* gpu_;
  std::optional<std::size_t> bound_;  ///< The call whose state the command buffer has.
  std::vector<Stamps> stamps_ = all_stamps();
  std::vector<const Pipeline*> pipelines_;  ///< Parallel to the calls, as `sets_` is.
  std::vector<Dependency> dependencies_;    ///< Parallel to the commands.
  vk::raii::QueryPool queries_ = nullptr;
  DescriptorSets sets_;
};

template <typename Flags>
std::string names_of(Flags flags) {
  const std::string braced = vk::to_string(flags);
  return braced.substr(2, braced.size() - 4);
}

}  // namespace

std::unique_ptr<Sequence> record(Gpu& gpu, const Plan& plan) {
  return guarded([&] { return std::make_unique<Commands>(gpu, plan); });
}

std::string describe(const Barrier& barrier) {
  if (barrier.empty()) return "none";
  const auto [from, to, memory] = dependency_of(barrier);
  if (!memory.srcAccessMask)
    return fmt::format("{} -> {}, execution only", names_of(from), names_of(to));
  return fmt::format("{} ({}) -> {} ({})", names_of(from), names_of(memory.srcAccessMask),
                     names_of(to), names_of(memory.dstAccessMask));
}

std::vector<std::string> stamp_placements() {
  std::vector<std::string> names;
  for (const Stamps& stamps : all_stamps()) {
    names.push_back(fmt::format("{} to {}, {}", vk::to_string(stamps.start),
                                vk::to_string(stamps.end),
                                stamps.barrier ? "with a barrier" : "no barrier"));
  }
  return names;
}

}  // namespace cc::vulkan
