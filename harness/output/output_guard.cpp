#include "harness/output/output_guard.hpp"

#include <algorithm>
#include <regex>

namespace cc {

void refuse_if_read(std::span<const Path> files) {
  if (std::ranges::none_of(files, is_file)) return;
  std::set<FileId> inputs;
  for (const Path& input : files_read()) {
    if (const auto id = file_id(input)) inputs.insert(*id);
  }
  for (const Path& file : files) {
    if (const auto id = file_id(file); id && inputs.contains(*id))
      throw OverwriteRefused(
          "writing {} would replace a file that is being read; choose another name", file.string());
  }
}

void OutputGuard::approve(std::span<const Output> outputs) const {
  std::vector<Path> files;
  std::ranges::transform(outputs, std::back_inserter(files), &Output::file);
  refuse_if_read(files);
  if (force_) return;
  for (const auto& [file, kind] : outputs) {
    if (!is_file(file) ||
        may_replace(kind, MappedFile(file, MappedFile::Purpose::examination).bytes()))
      continue;
    throw OverwriteRefused("{} exists, and {}; choose another name, or add --force to replace it",
                           file.string(), why_not_replaced(kind));
  }
}

void OutputGuard::approve_dump(const Path& folder,
                               const std::vector<std::string>& resources) const {
  // An image's further levels are NAME.1.npy and so on.
  static const std::regex level(R"(\.\d+$)");
  const std::set<std::string> names(resources.begin(), resources.end());
  std::vector<Output> outputs;
  std::error_code absent;
  for (const Path& file : std::filesystem::directory_iterator(folder, absent)) {
    const std::string stem = file.stem().string();
    if (!names.contains(stem) && !names.contains(std::regex_replace(stem, level, ""))) continue;
    if (file.extension() == ".npy") outputs.push_back({.file = file, .kind = OutputKind::npy});
    if (file.extension() == ".png") outputs.push_back({.file = file, .kind = OutputKind::png});
  }
  approve(outputs);
}

void OutputGuard::write(const Output& output, std::string_view bytes) const {
  approve(output);
  write_file(output.file, bytes);
}

}  // namespace cc
