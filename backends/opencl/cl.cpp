#include "backends/opencl/cl.hpp"

namespace cc::opencl {

const SharedLibrary& loader() {
  static const SharedLibrary library({.posix = "libOpenCL.so.1", .windows = "OpenCL.dll"},
                                     {.posix = "install the OpenCL loader (ocl-icd-libopencl1)",
                                      .windows = install_windows_driver});
  return library;
}

void check(cl_int status, std::string_view doing) {
  switch (status) {
    case CL_SUCCESS: return;
    case CL_MEM_OBJECT_ALLOCATION_FAILURE:
    case CL_OUT_OF_HOST_MEMORY: throw Unsupported("the device ran out of memory while {}", doing);
    case CL_INVALID_WORK_GROUP_SIZE:
      throw Unsupported(
          "the device cannot run this kernel with workgroups of this size; use a smaller "
          "local_size");
    // Drivers answer with these once a kernel has faulted, and the context is dead.
    case CL_DEVICE_NOT_AVAILABLE:
    case CL_OUT_OF_RESOURCES:
    case CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST:
    case CL_INVALID_COMMAND_QUEUE:
    case -9999:
      throw DeviceLost("the device was lost or ran out of resources while {} (OpenCL error {})",
                       doing, status);
    default: throw Error("OpenCL error {} while {}", status, doing);
  }
}

}  // namespace cc::opencl
