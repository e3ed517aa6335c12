// Puts the interpreter behind the device interface. Its buffers and images are the interpreter's
// memory, so a check runs the very plan that the APIs are given.
#pragma once

#include <deque>

#include "backends/backend.hpp"
#include "compiler/interpreter/machine/memory.hpp"

namespace cc {

/// Runs the dispatch at that place in the plan.
using DispatchRunner = std::function<void(std::size_t position)>;

/// It does a plan's copies, clears and mipmaps itself. Where a pass has a version for the API named
/// `api`, its programs are made from that.
Backend host_backend(const std::string& api, DispatchRunner run_dispatch);

/// Each takes only what that back end made.
const std::shared_ptr<const Shader>& shader_of(const Program& program);
interpreter::Memory& memory_of(Storage& storage);
std::vector<interpreter::Bound> bound_arguments(const Call& call,
                                                std::deque<interpreter::Memory>& uniforms);

}  // namespace cc
