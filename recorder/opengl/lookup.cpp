#include "recorder/opengl/lookup.hpp"

#include <map>
#include <mutex>
#include <string>

namespace cc::recorder {
namespace {

struct RememberedFunctions {
  std::mutex mutex;
  std::map<std::string, void*> by_name;
};

RememberedFunctions& remembered_functions() {
  static auto& functions = *new RememberedFunctions;
  return functions;
}

}  // namespace

void remember_function(const char* name, void* function) {
  const std::scoped_lock lock(remembered_functions().mutex);
  remembered_functions().by_name.try_emplace(name, function);
}

void* remembered_function(const char* name) {
  RememberedFunctions& functions = remembered_functions();
  const std::scoped_lock lock(functions.mutex);
  const auto found = functions.by_name.find(name);
  return found == functions.by_name.end() ? nullptr : found->second;
}

void* real_function(const char* name) {
  void* function = find_real_function(name);
  if (function == nullptr) throw Unsupported("the driver lacks {}", name);
  return function;
}

}  // namespace cc::recorder
