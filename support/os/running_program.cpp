#include "support/os/running_program.hpp"

#include "support/os/platform.hpp"

namespace cc {

void append_to_list(Variables& variables, const char* name, const std::string& item) {
  const std::optional<std::string> others = environment(name);
  variables[name] =
      others ? *others + for_this_system({.posix = ":", .windows = ";"}) + item : item;
}

}  // namespace cc
