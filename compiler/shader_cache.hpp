// Keeps recently compiled shaders in memory. A run resolves the same workload many times, for each
// API, size and tuning candidate, and most of those need the same shaders.
#pragma once

#include <deque>
#include <functional>
#include <memory>

#include "compiler/shader.hpp"

namespace cc {

/// Compiles shaders, and remembers the latest.
class ShaderCache {
public:
  using Compile = std::function<Shader(const ShaderRequest&)>;

  explicit ShaderCache(Compile compile = compile_shader) : compile_(std::move(compile)) {}

  /// Throws as compile_shader does.
  std::shared_ptr<const Shader> get(const ShaderRequest& request);

  /// For when the files may have changed.
  void clear() { entries_.clear(); }

private:
  Compile compile_;
  std::deque<std::pair<ShaderRequest, std::shared_ptr<const Shader>>> entries_;
};

}  // namespace cc
