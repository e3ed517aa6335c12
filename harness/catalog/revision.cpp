#include "harness/catalog/revision.hpp"

#include "support/error.hpp"
#include "support/os/running_program.hpp"
#include "support/text.hpp"

namespace cc {
namespace {

constexpr std::string_view link_mode = "120000";
constexpr std::string_view submodule_mode = "160000";
constexpr std::string_view folder_mode = "040000";

bool is_inside(const Path& path, const Path& folder) {
  const Path relative = path.lexically_relative(folder);
  return !relative.empty() && *relative.begin() != "..";
}

}  // namespace

Revision::Revision(const Path& file, std::string name) : name_(std::move(name)) {
  // The file itself may be a link that leads out of its repository, or into one.
  for (const Path& place : {absolute(file), real_path(file)}) {
    // For a network drive, --show-toplevel would give the share's name in place of the drive's.
    const auto answer =
        ask(place.parent_path(), {"rev-parse", "--is-inside-work-tree", "--show-cdup"}, '\n');
    if (answer.empty() || answer.front() != "true") continue;
    root_ = real_path(place.parent_path());
    for (auto up = std::ranges::count(answer.at(1), '/'); up > 0; --up) root_ = root_.parent_path();
    break;
  }
  if (root_.empty())
    throw InputError("--rev: {} is not in a git repository", file.generic_string());
  const auto commit = ask(
      root_, {"rev-parse", "--verify", "--quiet", "--end-of-options", name_ + "^{commit}"}, '\n');
  if (commit.empty())
    throw InputError("--rev: {} has no revision '{}'", root_.generic_string(), name_);
  commit_ = commit.front();
  add_tree(root_, root_, commit_);
  for (const std::string& tracked : ask(root_, {"ls-files", "-z", "--recurse-submodules"}, '\0'))
    tracked_today_.insert(root_ / tracked);
}

bool Revision::git(const Path& folder, std::vector<std::string> arguments,
                   const Path& output) const {
  arguments.insert(arguments.begin(), {"git", "-C", folder.generic_string()});
  RunningProgram program(arguments, {.output = output});
  std::optional<Ending> ending;
  while (!ending) ending = program.wait(std::chrono::milliseconds(1));
  return ending->is_clean();
}

std::vector<std::string> Revision::ask(const Path& folder,
                                       const std::vector<std::string>& arguments, char end) const {
  const Path answer = folder_.path() / "answer";
  std::filesystem::remove(answer);
  return git(folder, arguments, answer) ? split(read_file(answer), end)
                                        : std::vector<std::string>{};
}

void Revision::add_tree(const Path& root, const Path& git_folder, const std::string& commit) {
  for (const std::string& line :
       ask(git_folder, {"ls-tree", "-r", "-t", "-z", "--full-tree", commit}, '\0')) {
    const std::size_t tab = line.find('\t');
    if (tab == std::string::npos) continue;
    const std::vector<std::string> fields = split(line.substr(0, tab), ' ');
    const std::string name = line.substr(tab + 1);
    entries_[root / name] = {.mode = fields.at(0),
                             .object = fields.at(2),
                             .git_folder = git_folder,
                             .name = name,
                             .commit = commit};
  }
}

void Revision::open_submodule(const Path& root, const Entry& entry) {
  if (!std::filesystem::is_directory(root) ||
      ask(root, {"rev-parse", "--verify", "--quiet", entry.object + "^{commit}"}, '\n').empty())
    throw Error(
        "--rev: {} needs commit {:.12} of the submodule {}, which is not here; fetch it, as with "
        "'git submodule update --init'",
        name_, entry.object, entry.name);
  add_tree(root, root, entry.object);
  entries_.at(root).mode = folder_mode;
}

std::optional<Path> Revision::link_at(const Path& path) {
  const auto entry = entries_.find(path);
  if (entry == entries_.end()) {
    if (std::error_code absent; is_symlink(path, absent) && !tracked_today_.contains(path))
      return read_symlink(path);
    return std::nullopt;
  }
  const Entry& found = entry->second;
  if (found.mode == submodule_mode) open_submodule(path, found);
  if (found.mode != link_mode) return std::nullopt;
  return ask(found.git_folder, {"cat-file", "blob", found.object}, '\0').at(0);
}

std::optional<Path> Revision::follow(const Path& path, int links_left) {
  Path reached = path.root_path();
  for (const Path& part : path.relative_path()) {
    if (part == "." || part.empty()) continue;
    // The copy of a folder must exist for ".." to lead out of it.
    std::error_code is_a_file;
    create_directories(copy_of(reached), is_a_file);
    reached = part == ".." ? reached.parent_path() : reached / part;
    const std::optional<Path> target = link_at(reached);
    if (!target) continue;
    const auto end =
        links_left == 0 ? std::nullopt : follow(reached.parent_path() / *target, links_left - 1);
    if (!end) return std::nullopt;
    std::error_code made_already;
    create_symlink(copy_of(*end), copy_of(reached), made_already);
    reached = *end;
  }
  return reached;
}

Path Revision::copy_of(const Path& path) const {
  return folder_.path() / commit_.substr(0, 8) /
         usual_spelling(path).lexically_normal().relative_path();
}

bool Revision::has(const Path& file) {
  const std::optional<Path> floating = follow(usual_spelling(file).lexically_normal());
  return floating && entries_.contains(*floating) && entries_.at(*floating).mode != folder_mode;
}

void Revision::provide(const Path& copy) {
  const Path mirror = copy_of(root_.root_path());
  if (!is_inside(copy, mirror)) {
    if (is_file(copy))
      add_once(warnings_,
               fmt::format("{} is named by its absolute path, so {} uses the file as it is now",
                           copy.generic_string(), name_));
    return;
  }
  if (is_file(copy)) return;
  const std::optional<Path> file =
      follow(usual_spelling(root_.root_path() / copy.lexically_relative(mirror)));
  if (!file || is_file(copy_of(*file))) return;
  if (const auto entry = entries_.find(*file); entry != entries_.end()) {
    const Entry& found = entry->second;
    if (found.mode != folder_mode &&
        !git(found.git_folder, {"cat-file", "--filters", found.commit + ":" + found.name},
             copy_of(*file)))
      throw Error("git cannot read {} at {}", found.name, name_);
    return;
  }
  // A file that git tracks today, and that the revision lacks, did not exist then.
  if (!is_file(*file) || tracked_today_.contains(*file) || real_path(*file) != *file) return;
  make_alias(*file, copy_of(*file));
  add_once(warnings_,
           is_inside(*file, root_)
               ? fmt::format("git does not track {}, so {} uses the file as it is now",
                             file->lexically_relative(root_).generic_string(), name_)
               : fmt::format("{} is outside the repository, so {} uses the file as it is now",
                             file->generic_string(), name_));
}

}  // namespace cc
