#include "support/os/child_process.hpp"

namespace cc {

std::optional<std::string> LineChannel::receive(std::chrono::milliseconds patience) {
  std::size_t end = pending_.find('\n');
  while (end == std::string::npos) {
    const std::size_t searched = pending_.size();
    if (ended_ || !read_some(patience)) return std::nullopt;
    end = pending_.find('\n', searched);
  }
  std::string line = pending_.substr(0, end);
  pending_.erase(0, end + 1);
  return line;
}

}  // namespace cc
