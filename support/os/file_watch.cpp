#include "support/os/file_watch.hpp"

#include <thread>

namespace cc {

void FileWatch::add(const std::set<Path>& files) {
  for (const Path& file : files) stamps_.try_emplace(file, stamp_of(file));
}

std::optional<Path> FileWatch::changed() const {
  for (const auto& [file, stamp] : stamps_) {
    if (stamp_of(file) != stamp) return file;
  }
  return std::nullopt;
}

void FileWatch::settle() {
  while (changed()) {
    for (auto& [file, stamp] : stamps_) stamp = stamp_of(file);
    std::this_thread::sleep_for(std::chrono::milliseconds(40));
  }
}

}  // namespace cc
