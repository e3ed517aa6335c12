#include "compiler/shader_cache.hpp"

#include <algorithm>

namespace cc {

std::shared_ptr<const Shader> ShaderCache::get(const ShaderRequest& request) {
  constexpr std::size_t kept_shaders = 512;
  const auto found =
      std::ranges::find_if(entries_, [&](const auto& entry) { return entry.first == request; });
  if (found != entries_.end()) return found->second;
  if (entries_.size() > kept_shaders) entries_.pop_front();
  return entries_.emplace_back(request, std::make_shared<Shader>(compile_(request))).second;
}

}  // namespace cc
