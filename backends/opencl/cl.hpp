// What every file of the OpenCL back end needs: the ICD loader, which is opened at run time,
// move-only owners for handles, and wrappers for the clCreate and clGet...Info families.
#pragma once

#include <CL/cl.h>

#include <memory>
#include <string>

#include "backends/backend.hpp"
#include "compiler/translate/target.hpp"
#include "support/error.hpp"
#include "support/os/platform.hpp"

namespace cc::opencl {

const SharedLibrary& loader();

/// A function of the loader, looked up once.
#define CL(name)                                                \
  ([] {                                                         \
    static const auto found = COMPARE_FUNCTION(loader(), name); \
    return found;                                               \
  }())

void check(cl_int status, std::string_view doing);

struct Release {
  void operator()(cl_context context) const { CL(clReleaseContext)(context); }
  void operator()(cl_command_queue queue) const { CL(clReleaseCommandQueue)(queue); }
  void operator()(cl_mem memory) const { CL(clReleaseMemObject)(memory); }
  void operator()(cl_program program) const { CL(clReleaseProgram)(program); }
  void operator()(cl_kernel kernel) const { CL(clReleaseKernel)(kernel); }
  void operator()(cl_sampler sampler) const { CL(clReleaseSampler)(sampler); }
  void operator()(cl_event event) const { CL(clReleaseEvent)(event); }
};

template <typename Handle>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, Release>;

/// Calls a clCreate function, whose last parameter takes the status.
template <typename Function, typename... Args>
auto create(std::string_view doing, Function function, Args... args) {
  cl_int status = CL_SUCCESS;
  auto* handle = function(args..., &status);
  check(status, doing);
  return Owned<decltype(handle)>(handle);
}

/// Calls a clGet...Info function. The answer is zero or empty if the driver has none.
template <typename Value, typename Function, typename... Args>
Value query(Function function, Args... args) {
  Value value{};
  if constexpr (std::is_same_v<Value, std::string>) {
    std::size_t size = 0;
    if (function(args..., 0, nullptr, &size) != CL_SUCCESS) return value;
    value.resize(size + 1);
    function(args..., size, value.data(), nullptr);
    value.resize(value.find('\0'));
  } else {
    function(args..., sizeof(value), &value, nullptr);
  }
  return value;
}

template <typename Value>
Value device_value(cl_device_id device, cl_device_info name) {
  return query<Value>(CL(clGetDeviceInfo), device, name);
}

/// A value as a kernel's argument.
Bytes raw_bytes(const auto& value) {
  const ByteView view = std::as_bytes(std::span(&value, 1));
  return {view.begin(), view.end()};
}

/// A device with its context and its in-order queue.
struct Queue {
  cl_device_id device = nullptr;
  bool is_pocl = false;
  bool lists_code = false;
  Owned<cl_context> context;
  Owned<cl_command_queue> commands;
  /// Pinned memory that reads and writes pass through; null where the device's memory is the
  /// host's.
  std::unique_ptr<Storage> staging;
};

}  // namespace cc::opencl
