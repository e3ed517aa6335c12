#include "backends/opencl/sequence.hpp"

#include "backends/opencl/image.hpp"
#include "backends/opencl/memory.hpp"
#include "backends/opencl/program.hpp"
#include "backends/opencl/transfers.hpp"

namespace cc::opencl {
namespace {

class Launches final : public Sequence {
public:
  Launches(const Queue& queue, Plan plan)
      : Sequence(std::move(plan)), queue_(&queue), transfers_(queue) {
    for (const Call& call : plan_.calls) kernels_.push_back(prepare(call));
    for (const Command& command : plan_.commands)
      commands_.push_back(
          std::visit([&](const auto& work) { return calls_of(work); }, command.work));
  }

private:
  Timing submit(const Batch& batch) override {
    Timing timing;
    const Stopwatch stopwatch;
    Owned<cl_event> first;
    Owned<cl_event> last;
    for (std::size_t position = 0; position < batch.size(); ++position) {
      const Enqueues& calls = commands_[batch.at(position)];
      for (const auto& call : calls) {
        cl_event event = nullptr;
        const bool timed = !first || (position + 1 == batch.size() && &call == &calls.back());
        check(call(timed ? &event : nullptr), "dispatching");
        (first ? last : first).reset(event);
      }
    }
    check(CL(clFlush)(queue_->commands.get()), "dispatching");
    timing.issue_time = stopwatch.elapsed();
    check(CL(clFinish)(queue_->commands.get()), "dispatching");
    timing.host_time = stopwatch.elapsed();
    // Summing each kernel's own time would leave out the gaps that the other APIs count.
    timing.start_ticks =
        query<cl_ulong>(CL(clGetEventProfilingInfo), first.get(), CL_PROFILING_COMMAND_START);
    timing.end_ticks = query<cl_ulong>(CL(clGetEventProfilingInfo), (last ? last : first).get(),
                                       CL_PROFILING_COMMAND_END);
    return timing;
  }

  /// The argument's storage, or a buffer that holds its constants.
  const Memory& memory_of(const Argument& argument) {
    if (argument.storage != nullptr) return dynamic_cast<const Memory&>(*argument.storage);
    auto& memory = constants_[argument.constants];
    if (!memory) {
      memory = std::make_unique<Memory>(*queue_, argument.constants.size(), Placement::device);
      memory->write(argument.constants);
    }
    return *memory;
  }

  Owned<cl_kernel> prepare(const Call& call) {
    const auto& program = dynamic_cast<const CompiledProgram&>(*call.program);
    Owned<cl_kernel> kernel = program.create_kernel();
    for (cl_uint next = 0; const auto& [index, role] : program.arguments()) {
      const Binding& binding = program.info().interface.bindings[index];
      const Bytes value = bytes_of(role, binding, call.arguments[index], program.info().route);
      const bool local = role == KernelArgument::Role::local_memory;
      check(CL(clSetKernelArg)(kernel.get(), next++,
                               local ? load_bits(value.data(), uint32) : value.size(),
                               local ? nullptr : value.data()),
            fmt::format("setting argument '{}'", binding.name()));
    }
    return kernel;
  }

  /// A user's kernel takes no offsets, so it is given a buffer that starts where its part does.
  cl_mem sub_buffer(const Argument& argument) {
    cl_buffer_region region{.origin = argument.part.bytes.first, .size = argument.part.bytes.count};
    if (argument.view.format != nullptr && is_of_image(argument.part)) {
      const ImageSpec& spec = image_spec_of(*argument.storage);
      const std::size_t level = argument.part.levels.first;
      region.origin =
          spec.level_offset(level) + (argument.part.layers.first * spec.layer_bytes(level));
      region.size = spec.size_bytes() - region.origin;
    }
    if (region.origin == 0) return memory_of(argument).handle();
    const cl_uint alignment =
        device_value<cl_uint>(queue_->device, CL_DEVICE_MEM_BASE_ADDR_ALIGN) / 8;
    if (region.origin % alignment != 0)
      throw Unsupported(
          "your kernel's pointers must start at multiples of {} bytes, not at {}; change the "
          "`offset` in `bind`",
          alignment, region.origin);
    return sub_buffers_
        .emplace_back(create("making a sub-buffer", CL(clCreateSubBuffer),
                             memory_of(argument).handle(), 0, CL_BUFFER_CREATE_TYPE_REGION,
                             &region))
        .get();
  }

  Bytes bytes_of(KernelArgument::Role role, const Binding& binding, const Argument& argument,
                 Route route) {
    using Role = KernelArgument::Role;
    Bytes constants = argument.constants;
    switch (role) {
      case Role::buffer:
        return raw_bytes(route == Route::source ? sub_buffer(argument)
                                                : memory_of(argument).handle());
      case Role::buffer_bytes:
        return raw_bytes(
            cl_ulong{argument.storage != nullptr ? argument.part.bytes.count : constants.size()});
      case Role::buffer_offset: return raw_bytes(cl_ulong{argument.part.bytes.first});
      case Role::texels:
      case Role::image:
      case Role::image_size:
      case Role::image_part: return image_argument(role, argument);
      case Role::sampler:
        return raw_bytes(
            samplers_.emplace_back(create_sampler(*queue_, argument.view.sampler)).get());
      case Role::block: constants.resize(round_up(constants.size(), 8)); break;
      case Role::value: constants.resize(binding.layout.fixed_bytes()); break;
      case Role::local_memory: break;
    }
    return constants;
  }

  Enqueues calls_of(const auto& transfer) { return transfers_.prepare(transfer); }

  Enqueues calls_of(const Dispatch& dispatch) {
    return {[this, &dispatch](cl_event* event) { return enqueue(dispatch, event); }};
  }

  cl_int enqueue(const Dispatch& dispatch, cl_event* event) const {
    const Size3 groups =
        dispatch.indirect != nullptr ? read_group_counts(dispatch) : dispatch.groups;
    const Size3& size = plan_.calls[dispatch.call].program->info().interface.local_size;
    const std::array<std::size_t, 3> local = {size[0], size[1], size[2]};
    const std::array<std::size_t, 3> global = {local[0] * groups[0], local[1] * groups[1],
                                               local[2] * groups[2]};
    cl_command_queue commands = queue_->commands.get();
    // OpenCL 1.2 refuses an empty range.
    return global[0] == 0 || global[1] == 0 || global[2] == 0
               ? CL(clEnqueueMarkerWithWaitList)(commands, 0, nullptr, event)
               : CL(clEnqueueNDRangeKernel)(commands, kernels_[dispatch.call].get(), 3, nullptr,
                                            global.data(), local.data(), 0, nullptr, event);
  }

  const Queue* queue_;
  Transfers transfers_;
  std::vector<Enqueues> commands_;  ///< Parallel to the plan's.
  std::vector<Owned<cl_mem>> sub_buffers_;
  std::vector<Owned<cl_sampler>> samplers_;
  std::map<Bytes, std::unique_ptr<Memory>> constants_;
  std::vector<Owned<cl_kernel>> kernels_;  ///< Parallel to the calls, with their arguments set.
};

}  // namespace

std::unique_ptr<Sequence> record(const Queue& queue, const Plan& plan) {
  return std::make_unique<Launches>(queue, plan);
}

}  // namespace cc::opencl
