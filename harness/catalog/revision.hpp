// The files of a git revision, for `ab --rev`. They are copied into a temporary folder one at a
// time, as the workload turns out to need them. The copy mirrors the whole file system, so that
// relative paths lead where they did. Symbolic links and submodules are those of the revision.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "support/os/files.hpp"

namespace cc {

class Revision {
public:
  /// In the repository that holds `file`. Throws InputError.
  Revision(const Path& file, std::string name);

  /// Where a file or a folder of the working tree has its copy.
  Path copy_of(const Path& path) const;

  /// Makes the copy that has this path, if there was such a file. One that git does not track is
  /// today's. Throws Error if it is in a submodule whose commit is not here.
  void provide(const Path& copy);

  /// Whether the revision has the working tree's file.
  bool has(const Path& file);

  /// Of the files that are today's.
  const std::vector<std::string>& warnings() const { return warnings_; }

private:
  /// One line of `git ls-tree`.
  struct Entry {
    std::string mode;
    std::string object;
    Path git_folder;   ///< That holds the object.
    std::string name;  ///< From the root of its repository.
    std::string commit;
  };

  /// Whether it succeeded.
  bool git(const Path& folder, std::vector<std::string> arguments, const Path& output) const;
  /// What it printed, cut at `end`; nothing if it failed.
  std::vector<std::string> ask(const Path& folder, const std::vector<std::string>& arguments,
                               char end) const;

  void add_tree(const Path& root, const Path& git_folder, const std::string& commit);
  void open_submodule(const Path& root, const Entry& entry);
  /// Copies the links on the way to a path, and returns where it leads; nothing for a loop of
  /// links.
  std::optional<Path> follow(const Path& path, int links_left = 40);
  /// Where the path pointed at the revision, if it was a link.
  std::optional<Path> link_at(const Path& path);

  TemporaryFolder folder_;
  Path root_;
  std::string name_;
  std::string commit_;
  std::map<Path, Entry> entries_;  ///< By their paths in the working tree.
  std::set<Path> tracked_today_;
  std::vector<std::string> warnings_;
};

}  // namespace cc
