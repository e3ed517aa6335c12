#include "backends/opencl/devices.hpp"
#include "backends/opencl/memory.hpp"
#include "backends/opencl/program.hpp"
#include "backends/opencl/sequence.hpp"

namespace cc {
namespace opencl {
namespace {

class OpenclDevice final : public Device {
public:
  OpenclDevice(const DeviceInfo& info, const DeviceOptions& options) {
    cl_device_id device = list_devices().at(info.index);
    queue_.device = device;
    queue_.context =
        create("creating a context", CL(clCreateContext), nullptr, 1, &device, nullptr, nullptr);
    queue_.commands = create("creating a queue", CL(clCreateCommandQueue), queue_.context.get(),
                             device, CL_QUEUE_PROFILING_ENABLE);
    target_ = {.extensions = extensions_of(device), .robust = options.robust};
    target_.ptx = target_.extensions.contains("cl_nv_compiler_options");

    const auto local =
        device_value<std::array<std::size_t, 3>>(device, CL_DEVICE_MAX_WORK_ITEM_SIZES);
    constexpr std::uint32_t any_side = 1U << 30U;
    // OpenCL has no query for the group count; these are the tightest limits that its drivers have.
    traits_.limits = {
        .groups = {0x7FFFFFFF, 65535, 65535},
        .local_size = {static_cast<std::uint32_t>(local[0]), static_cast<std::uint32_t>(local[1]),
                       static_cast<std::uint32_t>(local[2])},
        .invocations = device_value<std::size_t>(device, CL_DEVICE_MAX_WORK_GROUP_SIZE),
        .shared_bytes = device_value<cl_ulong>(device, CL_DEVICE_LOCAL_MEM_SIZE),
        .buffer_bytes = info.max_buffer_bytes,
        .uniform_bytes = info.max_buffer_bytes,
        .image_side = {any_side, any_side, any_side},
        .image_layers = any_side};
    traits_.indirect_through_host = true;
  }

  std::unique_ptr<Storage> create_buffer(const BufferSpec& spec) override {
    return std::make_unique<Memory>(queue_, spec.size_bytes, spec.placement);
  }
  std::unique_ptr<Storage> create_image(const ImageSpec& spec) override {
    return std::make_unique<Memory>(queue_, spec.size_bytes(), Placement::device, spec.size);
  }
  std::unique_ptr<Program> create_program(const ProgramSpec& spec) override {
    return std::make_unique<BuiltProgram>(queue_, target_, spec);
  }
  std::unique_ptr<Sequence> record(const Plan& plan) override {
    return opencl::record(queue_, plan);
  }
  void copy(Storage& from, Storage& to, const Settings& /*settings*/) override {
    dynamic_cast<Memory&>(from).copy_to(dynamic_cast<Memory&>(to));
  }

private:
  Queue queue_;
  Target target_;
};

}  // namespace
}  // namespace opencl

Backend opencl_backend() {
  return {.name = "opencl",
          .heeds = [](const std::string& axis, const Settings&) { return axis == "spirv-opt"; },
          .enumerate = opencl::enumerate,
          .open =
              [](const DeviceInfo& info, const DeviceOptions& options) {
                return std::make_unique<opencl::OpenclDevice>(info, options);
              },
          .describe = [](const Barrier&) { return "the in-order queue"; },
          .promises = {{"division", "nothing for native_divide; 2.5 ULP for /"},
                       {"sqrt", "nothing for native_sqrt; 3 ULP for sqrt"},
                       {"sin", "nothing for native_sin; 4 ULP for sin"},
                       {"exp", "nothing for native_exp; 3 ULP for exp"}}};
}

}  // namespace cc
