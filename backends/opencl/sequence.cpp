#include "backends/opencl/sequence.hpp"

#include "backends/opencl/memory.hpp"
#include "backends/opencl/program.hpp"

namespace cc::opencl {
namespace {

class Launches final : public Sequence {
public:
  Launches(const Queue& queue, Plan plan) : queue_(&queue), plan_(std::move(plan)) {
    for (const Call& call : plan_.calls) kernels_.push_back(prepare(call));
  }

  Timing run(const Batch& batch) override {
    Timing timing;
    const Stopwatch stopwatch;
    Owned<cl_event> first;
    Owned<cl_event> last;
    const std::size_t total = batch.count * batch.repeats;
    for (std::size_t position = 0; position < total; ++position) {
      const bool stamped = position == 0 || position + 1 == total;
      (position == 0 ? first : last) =
          launch(plan_.dispatches[batch.first + (position % batch.count)], stamped);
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

private:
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
    const auto& program = dynamic_cast<const BuiltProgram&>(*call.program);
    Owned<cl_kernel> kernel = program.create_kernel();
    cl_uint next = 0;
    for (std::size_t i = 0; i < call.arguments.size(); ++i) {
      const Binding& binding = program.info().interface.bindings[i];
      const auto set = [&](std::size_t size, const void* value) {
        check(CL(clSetKernelArg)(kernel.get(), next++, size, value),
              fmt::format("setting argument '{}'", binding.name()));
      };
      if (!binding.used) continue;
      Bytes constants = call.arguments[i].constants;
      if (binding.kind == Binding::Kind::local_memory) {
        set(load_bits(constants.data(), uint32), nullptr);
      } else if (binding.kind == Binding::Kind::value) {
        set(binding.layout.fixed_bytes(), constants.data());
      } else if (!program.is_native() && passing_of(binding) == Passing::by_value) {
        constants.resize(round_up(constants.size(), 8));
        set(constants.size(), constants.data());
      } else {
        const Memory& memory = memory_of(call.arguments[i]);
        const void* handle = memory.handle();
        const cl_ulong size_bytes = memory.size_bytes();
        const std::array<cl_uint, 4> sides = {memory.image_size()[0], memory.image_size()[1],
                                              memory.image_size()[2], 0};
        set(sizeof(handle), static_cast<const void*>(&handle));
        if (binding.is_image()) {
          set(sizeof(sides), sides.data());
        } else if (!program.is_native()) {
          set(sizeof(size_bytes), &size_bytes);
        }
      }
    }
    return kernel;
  }

  Owned<cl_event> launch(const Dispatch& dispatch, bool stamped) const {
    Size3 groups = dispatch.groups;
    if (dispatch.indirect != nullptr)
      dispatch.indirect->read(std::as_writable_bytes(std::span(groups)));
    const Size3& size = plan_.calls[dispatch.call].program->info().interface.local_size;
    const std::array<std::size_t, 3> local = {size[0], size[1], size[2]};
    const std::array<std::size_t, 3> global = {local[0] * groups[0], local[1] * groups[1],
                                               local[2] * groups[2]};
    cl_event event = nullptr;
    cl_event* wanted = stamped ? &event : nullptr;
    cl_command_queue commands = queue_->commands.get();
    // OpenCL 1.2 refuses an empty range.
    check(global[0] == 0 || global[1] == 0 || global[2] == 0
              ? CL(clEnqueueMarkerWithWaitList)(commands, 0, nullptr, wanted)
              : CL(clEnqueueNDRangeKernel)(commands, kernels_[dispatch.call].get(), 3, nullptr,
                                           global.data(), local.data(), 0, nullptr, wanted),
          "dispatching");
    return Owned<cl_event>(event);
  }

  const Queue* queue_;
  Plan plan_;
  std::map<Bytes, std::unique_ptr<Memory>> constants_;
  std::vector<Owned<cl_kernel>> kernels_;  ///< Parallel to the calls, with their arguments set.
};

}  // namespace

std::unique_ptr<Sequence> record(const Queue& queue, const Plan& plan) {
  return std::make_unique<Launches>(queue, plan);
}

}  // namespace cc::opencl
