#include "recorder/common/handover.hpp"

#include <cstring>
#include <fstream>
#include <sstream>
#include <thread>

#include "recorder/common/process.hpp"
#include "support/error.hpp"

namespace cc::recorder {
namespace {

void write_whole(const std::filesystem::path& file, std::string_view bytes) {
  if (bytes.size() > file_size_limit())
    throw Error("cannot write {}: {}", file.generic_string(), std::strerror(EFBIG));
  std::ofstream stream(file, std::ios::binary);
  stream << bytes << std::flush;
  if (!stream) throw Error("cannot write {}: {}", file.generic_string(), std::strerror(errno));
}

/// On Windows a file cannot be renamed while a virus scanner has it open, which is for a moment.
std::error_code publish(const std::filesystem::path& partial, const std::filesystem::path& file) {
  std::error_code error;
  for (int attempt = 0; attempt < 40; ++attempt) {
    rename(partial, file, error);
    if (std::error_code absent; !error || !exists(partial, absent)) break;
    std::this_thread::sleep_for(std::chrono::milliseconds(50));
  }
  return error;
}

}  // namespace

Handover::Handover() {
  const char* frame = std::getenv(recording::frame_variable);
  if (frame == nullptr) return;
  folder_ = path_in_environment(recording::folder_variable);
  std::istringstream(frame) >> first_ >> last_;
}

bool Handover::claim() {
  if (!create_locked(folder_ / recording::claim_marker)) return false;
  process_ = process_id();
  return true;
}

bool Handover::has_claim() const { return process_ == process_id(); }

void Handover::leave(const char* marker, const std::string& text) const {
  std::ofstream(folder_ / marker, std::ios::binary) << text;
}

std::string Handover::save(ByteView bytes) {
  std::string file = std::to_string(++files_);
  write_whole(folder_ / file, {reinterpret_cast<const char*>(bytes.data()), bytes.size()});
  return file;
}

void Handover::deliver(const recording::Frame& frame) const {
  write_whole(folder_ / "partial", serialise(frame));
  const std::filesystem::path file = folder_ / recording::frame_file;
  if (const std::error_code error = publish(folder_ / "partial", file))
    throw Error("cannot write {}: {}", file.generic_string(), error.message());
}

void Handover::deliver(const recording::Sequel& sequel) const {
  // The capture may have gone on without it, and taken the folder away.
  std::ofstream(folder_ / "partial", std::ios::binary) << serialise(sequel);
  [[maybe_unused]] const std::error_code ignored =
      publish(folder_ / "partial", folder_ / recording::sequel_file);
}

void Handover::give_up(const std::string& reason) {
  // The disk may be full.
  std::error_code ignored;
  while (files_ != 0) remove(folder_ / std::to_string(files_--), ignored);
  leave(recording::failure_file, reason);
}

}  // namespace cc::recorder
