// The folder that `compare capture` writes: capture.toml, shaders/ and data/.
// A manifest lists each file with a hash of its contents, so that a later capture can tell what the
// user has edited. A new capture is written aside and then takes the old one's place in such a way
// that capture.toml opens at every moment, even if the process is killed halfway.
#pragma once

#include <optional>
#include <string>

#include "harness/output/output_guard.hpp"

namespace cc {

inline constexpr const char* capture_file = "capture.toml";
inline constexpr const char* capture_shaders = "shaders";
inline constexpr const char* capture_data = "data";

class CaptureFolder : NonCopyable {
public:
  /// Throws InputError if it cannot be written, if another capture is writing it, or if writing it
  /// would destroy the user's work.
  CaptureFolder(Path folder, const OutputGuard& guard);
  ~CaptureFolder() override;

  /// An empty folder to write the new capture in.
  Path begin() const;

  /// Puts the new capture in the old one's place.
  void commit();

  /// The text with each path in begin()'s folder as it will be after commit().
  std::string with_final_paths(std::string text) const;

private:
  void require_replaceable() const;

  Path folder_;
  const OutputGuard* guard_;
  Path staging_;
  bool is_new_;
  bool is_staging_in_use_ = false;  ///< capture.toml names files in it.
  std::optional<FolderLock> lock_;
};

}  // namespace cc
