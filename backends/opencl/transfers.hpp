// A plan's copies, clears and mipmap commands as OpenCL calls. OpenCL has no call that makes
// mipmaps, so a small kernel does that.
#pragma once

#include "backends/opencl/cl.hpp"

namespace cc::opencl {

/// A command as the calls that enqueue it, in order. Each takes an event to set, or null.
using Enqueues = std::vector<std::function<cl_int(cl_event*)>>;

/// Turns the commands that are no dispatch into calls, and owns the kernels that those need.
class Transfers {
public:
  explicit Transfers(const Queue& queue) : queue_(&queue) {}

  Enqueues prepare(const Copy& copy) const;
  Enqueues prepare(const Clear& clear) const;
  Enqueues prepare(const Mipmaps& mipmaps);

private:
  const Queue* queue_;
  std::map<std::string, Owned<cl_program>> programs_;  ///< By source.
  std::vector<Owned<cl_kernel>> kernels_;
};

}  // namespace cc::opencl
