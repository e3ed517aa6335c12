#include "backends/opencl/sequence.hpp"

#include "backends/opencl/memory.hpp"
#include "backends/opencl/program.hpp"

namespace cc::opencl {
namespace {

class Launches final : public Sequence {
public:
  Launches(const Queue& queue, Plan plan) : Sequence(std::move(plan)), queue_(&queue) {
    for (const Call& call : plan_.calls) kernels_.push_back(prepare(call));
  }

private:
  Timing submit(const Batch& batch) override {
    Timing timing;
    const Stopwatch stopwatch;
    Owned<cl_event> first;
    Owned<cl_event> last;
    for (std::size_t position = 0; position < batch.size(); ++position) {
      cl_event event = nullptr;
      cl_event* wanted = position == 0 || position + 1 == batch.size() ? &event : nullptr;
      std::visit([&](const auto& work) { enqueue(work, wanted); },
                 plan_.commands[batch.at(position)].work);
      (position == 0 ? first : last).reset(event);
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
      const Bytes value = bytes_of(role, binding, call.arguments[index]);
      const bool local = role == KernelArgument::Role::local_memory;
      check(CL(clSetKernelArg)(kernel.get(), next++,
                               local ? load_bits(value.data(), uint32) : value.size(),
                               local ? nullptr : value.data()),
            fmt::format("setting argument '{}'", binding.name()));
    }
    return kernel;
  }

  Bytes bytes_of(KernelArgument::Role role, const Binding& binding, const Argument& argument) {
    using Role = KernelArgument::Role;
    const auto raw = [](const auto& value) {
      const ByteView view = std::as_bytes(std::span(&value, 1));
      return Bytes(view.begin(), view.end());
    };
    Bytes constants = argument.constants;
    switch (role) {
      case Role::buffer:
      case Role::texels: return raw(memory_of(argument).handle());
      case Role::buffer_bytes: return raw(cl_ulong{memory_of(argument).size_bytes()});
      case Role::image_size: {
        const auto [width, height, depth] = memory_of(argument).image_size();
        return raw(std::array<cl_uint, 4>{width, height, depth, 0});
      }
      case Role::block: constants.resize(round_up(constants.size(), 8)); break;
      case Role::value: constants.resize(binding.layout.fixed_bytes()); break;
      case Role::local_memory: break;
    }
    return constants;
  }

  static void enqueue(const Copy& copy, cl_event* event) {
    dynamic_cast<const Memory&>(*copy.from)
        .enqueue_copy_to(dynamic_cast<const Memory&>(*copy.to), event);
  }

  void enqueue(const Dispatch& dispatch, cl_event* event) const {
    Size3 groups = dispatch.groups;
    if (dispatch.indirect != nullptr)
      dispatch.indirect->read(std::as_writable_bytes(std::span(groups)));
    const Size3& size = plan_.calls[dispatch.call].program->info().interface.local_size;
    const std::array<std::size_t, 3> local = {size[0], size[1], size[2]};
    const std::array<std::size_t, 3> global = {local[0] * groups[0], local[1] * groups[1],
                                               local[2] * groups[2]};
    cl_command_queue commands = queue_->commands.get();
    // OpenCL 1.2 refuses an empty range.
    check(global[0] == 0 || global[1] == 0 || global[2] == 0
              ? CL(clEnqueueMarkerWithWaitList)(commands, 0, nullptr, event)
              : CL(clEnqueueNDRangeKernel)(commands, kernels_[dispatch.call].get(), 3, nullptr,
                                           global.data(), local.data(), 0, nullptr, event),
          "dispatching");
  }

  const Queue* queue_;
  std::map<Bytes, std::unique_ptr<Memory>> constants_;
  std::vector<Owned<cl_kernel>> kernels_;  ///< Parallel to the calls, with their arguments set.
};

}  // namespace

std::unique_ptr<Sequence> record(const Queue& queue, const Plan& plan) {
  return std::make_unique<Launches>(queue, plan);
}

}  // namespace cc::opencl
