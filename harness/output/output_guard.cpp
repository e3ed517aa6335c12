#include "harness/output/output_guard.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <regex>

#include "support/text.hpp"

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
          "writing {} would replace a file that is being read; choose another name",
          file.generic_string());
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
                           file.generic_string(), why_not_replaced(kind));
  }
}

void OutputGuard::approve_dump(const Path& folder,
                               const std::vector<std::string>& resources) const {
  require_file_names(resources);
  // An image's further levels are NAME.1.npy and so on.
  static const std::regex endings(R"((\.\d+)?\.(npy|png))");
  std::vector<Output> outputs;
  std::error_code absent;
  for (const Path& file : std::filesystem::directory_iterator(folder, absent)) {
    // Where the file system ignores case, a write replaces a file that is spelled in another.
    const std::string found = lower_case(file.filename().string());
    const OutputKind kind = found.ends_with(".png") ? OutputKind::png : OutputKind::npy;
    for (const std::string& name : resources) {
      if (!found.starts_with(lower_case(name))) continue;
      if (const std::string ending = found.substr(name.size()); std::regex_match(ending, endings))
        outputs.push_back({.file = folder / (name + ending), .kind = kind});
    }
  }
  approve(outputs);
}

void OutputGuard::write(const Output& output, std::string_view bytes) const {
  approve(output);
  write_file(output.file, bytes);
}

void OutputGuard::write_project(const Path& folder,
                                const std::map<std::string, std::string>& files) const {
  if (exists(folder) && !is_directory(folder))
    throw InputError("--out={} is a file, and a project needs a folder", folder.generic_string());
  const Path manifest = folder / ".emitted";
  const auto line_for = [](const std::string& name, std::string_view bytes) {
    return stable_hash(bytes) + " " + name;
  };
  const auto examined = [](const Path& file) {
    return std::string(MappedFile(file, MappedFile::Purpose::examination).bytes());
  };
  const std::vector<std::string> listed =
      is_file(manifest) ? split(examined(manifest), '\n') : std::vector<std::string>{};
  const auto is_unedited = [&](const std::string& name) {
    return is_file(folder / name) &&
           std::ranges::count(listed, line_for(name, examined(folder / name))) != 0;
  };
  std::vector<Path> paths;
  std::vector<std::string> lines;
  for (const auto& [name, bytes] : files) {
    paths.push_back(folder / name);
    lines.push_back(line_for(name, bytes));
    if (!force_ && exists(symlink_status(paths.back())) && !is_unedited(name))
      throw OverwriteRefused(
          "{} exists, and is not an unedited file from 'compare emit'; choose another folder, or "
          "add --force to replace it",
          paths.back().generic_string());
  }
  refuse_if_read(paths);
  create_directories(folder);
  // Until all is written, either version of a file counts as unedited.
  write_file(manifest, fmt::format("{}\n{}\n", fmt::join(listed, "\n"), fmt::join(lines, "\n")));
  const std::set<Path> inputs = files_read();
  for (const std::string& line : listed) {
    const std::string name = line.substr(line.find(' ') + 1);
    const bool is_inside = Path(name).is_relative() && name.find("..") == std::string::npos;
    if (is_inside && !files.contains(name) && is_unedited(name) &&
        std::ranges::none_of(
            inputs, [&](const Path& input) { return file_id(input) == file_id(folder / name); }))
      remove(folder / name);
  }
  for (const auto& [name, bytes] : files) {
    create_directories((folder / name).parent_path());
    write_file(folder / name, bytes);
  }
  write_file(manifest, fmt::format("{}\n", fmt::join(lines, "\n")));
}

}  // namespace cc
